package congestion

import "math"

const (
	// MaxPressure is the most that a Controller asks for state to be coarsened.
	MaxPressure = 12
	// Framing is the bytes that a WebSocket adds to a packet.
	Framing = 4

	burst   = 0.25 // seconds of the rate that may be sent at once
	maxDebt = 4    // seconds of the rate that one large frame can hold up the next

	// stateShare of the rate is left to state however many messages there are.
	stateShare = 1.0 / 8
)

// A budget is a token bucket, and a pressure that coarsens state before the
// bucket is empty. Its amounts are in bytes.
type budget struct {
	// Pressure is how much state should be coarsened, from 0 to MaxPressure.
	Pressure int

	debt     float64 // state sent beyond the rate
	messages float64 // sent, and not yet taken out of the rate
	period   struct{ seconds, allowed, spent float64 }
}

// refill lets time pass, and ten times a second moves the pressure a step.
func (b *budget) refill(seconds, rate float64) {
	if math.IsInf(rate, 1) {
		*b = budget{}
		return
	}
	allowed := rate * seconds
	taken := min(b.messages, allowed*(1-stateShare))
	b.messages = min(b.messages-taken, rate) // what is over a second's worth has exceeded the cap
	b.debt = min(max(b.debt-(allowed-taken), 0), maxDebt*rate)

	p := &b.period
	p.seconds, p.allowed = p.seconds+seconds, p.allowed+allowed-taken
	if p.seconds < 0.099 {
		return
	}
	used, owed := p.spent/p.allowed, b.debt/(burst*rate)
	p.seconds, p.allowed, p.spent = 0, 0, 0
	switch {
	case used > 1 && owed > 0.3 || owed > 0.9:
		// The first steps touch only far objects, so a large excess takes two.
		b.Pressure = min(b.Pressure+1+min(int(used/2.5), 1), MaxPressure)
	case used < 0.85 && owed < 0.1:
		b.Pressure = max(b.Pressure-1, 0)
	}
}

// Spend shares what a packet took on the link between its messages and its bytes of state.
func (c *Controller) Spend(took int64, state, size int) {
	share := took * int64(state) / int64(size)
	c.SpendState(share)
	c.SpendMessages(took - share)
}

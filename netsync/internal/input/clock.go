package input

// A Clock is the reading of the server's clock that a client stamps its input
// with. It leads the server's by the way there, a margin for jitter, and a frame,
// since a sample also covers the ticks since the one before. All is in seconds.
//
// The way up is taken to be as uneven as the way down, until the server says
// that inputs were late. The clock never goes back, and changes pace gently,
// because it is also the moment that a prediction shows.
type Clock struct {
	now   float64
	frame float64 // the usual time between updates
	extra float64 // margin, for what the server has reported
}

// A Path is what a client knows of the way to the server.
type Path struct {
	Arrival float64 // the server's clock when a packet sent now gets there, on average
	Jitter  float64 // of the way down
	Lossy   bool    // a sample may come only with the next
}

const (
	// maxMargin is the most that input waits for jitter. A longer stall is better
	// mispredicted now and then than waited for all the time.
	maxMargin  = 0.1
	extraDecay = 0.002 // a second
	maxFrame   = 0.125
	frameDecay = 3.0 // a second
	// maxSlew is the largest gap, between updates or to the goal, that is not jumped.
	maxSlew = 0.25
	// Being early only delays an input, and being late mispredicts it. So the
	// clock may be early by slack, and comes down more slowly than it goes up.
	slack            = 0.012
	upGain, downGain = 4.0, 2.0 // of the error, a second
	maxFaster        = 0.2
)

// Now returns the reading.
func (c *Clock) Now() float64 { return c.now }

// Advance moves the clock on by an update's time, and towards its goal.
func (c *Clock) Advance(elapsed float64, p Path) {
	// A long frame counts at once, and is forgotten by the time that short ones take.
	// An engine that has fallen behind runs several updates with no time between.
	if frame := min(elapsed, maxFrame); frame > c.frame {
		c.frame += (frame - c.frame) * 0.25
	} else {
		c.frame += (frame - c.frame) * frame * frameDecay
	}
	c.extra = max(c.extra-extraDecay*elapsed, 0)
	margin := p.Jitter + c.extra
	if p.Lossy {
		margin += c.frame
	}
	goal := p.Arrival + min(margin, maxMargin) + c.frame

	switch miss := goal - (c.now + elapsed); {
	case c.now == 0 || elapsed > maxSlew || miss > maxSlew:
		c.now = max(c.now, goal)
	case miss > 0:
		c.now += elapsed * (1 + min(miss*upGain, maxFaster))
	default:
		c.now += elapsed * max(1+min(miss+slack, 0)*downGain, 0)
	}
}

// Late takes the server's word that an input was late by some time.
func (c *Clock) Late(by float64) {
	if by <= maxMargin {
		c.extra = min(c.extra+by, maxMargin)
	}
}

package simnet

import "time"

// A Crossing is one try at getting a packet to the other end of a path.
type Crossing struct {
	Down  bool // from the server to the client
	Again bool // an earlier try was lost
	Lost  bool

	// Arrives is when it reaches the other end, or would have.
	Sent, Arrives time.Time
	// Delivered is when the other end can read it. On a stream that is later than
	// Arrives if it has to wait behind a loss. It is zero if the packet is lost, or
	// if that wait has no end yet: it then ends with the next Crossing in its
	// direction that is sent Again and not Lost.
	Delivered time.Time
}

// Trace has see called for every try at sending a packet, as soon as its fate is
// settled, which is usually before it happens. Tracing changes no fate. Nil stops it.
func (p *Path) Trace(see func(Crossing)) { p.up.see, p.down.see = see, see }

// never is the time of a delivery that is not known, or will not happen.
const never time.Duration = -1

// try says which try a crossing is, and how it ends.
type try struct{ again, lost bool }

func (p *pipe) trace(t try, sent, arrives, delivered time.Duration) {
	if p.see == nil {
		return
	}
	c := Crossing{Down: !p.masked, Again: t.again, Lost: t.lost, Sent: epoch.Add(sent), Arrives: epoch.Add(arrives)}
	if delivered != never {
		c.Delivered = epoch.Add(delivered)
	}
	p.see(c)
}

package window

import (
	"context"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
)

// A browser draws no frames for a hidden tab, so the game would fall silent and be
// dropped. It is played on in this file, with its hand at rest.

// hiding is what the game keeps for that.
type hiding struct {
	input  player.Input // what stays switched on
	resume func()       // nil unless it is hidden
}

// playHidden updates the game on each of Game.Hidden's pulses, until ctx ends.
func (p *play) playHidden(ctx context.Context) {
	for {
		select {
		case <-p.game.Hidden:
			p.pulse(time.Now())
		case <-ctx.Done():
			return
		}
	}
}

func (p *play) pulse(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// Nobody sees a simulation, so it runs none. With sync off that would lose its drift.
	if me := p.session.Player(); p.hiding.resume == nil && me.Mode() != player.Off {
		mode := me.Mode()
		p.hiding.resume = func() { me.SetMode(mode) }
		me.SetMode(player.Smooth)
	}
	p.update(now, p.hiding.input)
}

// show ends what pulse began.
func (h *hiding) show() {
	if h.resume != nil {
		h.resume()
		h.resume = nil
	}
}

// update plays one frame, whether or not it is drawn.
func (p *play) update(now time.Time, in player.Input) {
	p.now, p.hiding.input = now, player.Input{Keep: in.Keep, HandOver: in.HandOver, View: in.View}
	p.session.Update(now, in)
	f := p.session.Player().Frame()
	if p.joined = p.joined || f.Joined; p.joined {
		p.herald.update(now, f, p.session.Status(), &p.toast)
	}
}

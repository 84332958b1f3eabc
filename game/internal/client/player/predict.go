package player

import (
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// predict is the mode Predict: smooth, with the predictor given every body that
// the player touches.
type predict struct{ smooth }

func startPredict(p *Player) syncer {
	p.predictor.everything = true
	return predict{smooth{p}}
}

func (p predict) draw(f *Frame) bool {
	leapt := p.smooth.draw(f)
	f.Grips = slices.DeleteFunc(f.Grips, func(g rules.Grip) bool { return g.Player == p.room.client.Player() })
	return leapt
}

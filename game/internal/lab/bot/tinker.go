package bot

import (
	"math"
	"math/rand/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// planTinker does one thing to the build. It adds far more often than it takes away.
func planTinker(random *rand.Rand, f *player.Frame) []Move {
	const reach = 8
	act := func(at rules.Vec, in player.Input) []Move {
		return []Move{{For: 50 * ms, Do: in}, {For: 150 * ms, To: Point(at)}}
	}
	var pieces []*rules.Body
	for i := range f.Bodies {
		if f.Bodies[i].Placed {
			pieces = append(pieces, &f.Bodies[i])
		}
	}
	at, dice := inTheAir(random, f), random.IntN(100)
	var piece *rules.Body
	if len(pieces) > 0 {
		piece = pieces[random.IntN(len(pieces))]
	}
	if piece != nil && dice >= 15 { // the rest start new machines
		at = piece.Pose.ToWorld(rules.Vec{X: (random.Float64() - 0.5) * piece.Size.X * 0.9})
	}

	var e rules.Edit
	switch {
	case piece == nil || dice < 35:
		kind := rules.PieceKinds[random.IntN(len(rules.PieceKinds))]
		planned, _ := f.PlanPiece(kind, rules.Pose{X: at.X, Y: at.Y, Angle: (random.Float64() - 0.5) * math.Pi})
		e = rules.Edit{Action: rules.PlacePiece, Kind: kind, Pose: planned.Pose}
	case dice < 58:
		e, _ = f.PlanPin([...]rules.JointKind{rules.Hinge, rules.Weld, rules.Motor}[random.IntN(3)], at, reach)
	case dice < 68:
		to := at.Add(rules.Vec{X: 40 + 120*random.Float64()}.Rotate(random.Float64() * 2 * math.Pi))
		e, _ = f.PlanLink([...]rules.JointKind{rules.Rope, rules.Spring}[random.IntN(2)], at, to, 10*reach)
	case dice < 72:
		return planBuild(random, f)
	case dice < 79:
		e = rules.Edit{Action: rules.FreeAll}
	case dice < 82:
		e = rules.Edit{Action: rules.Hold, A: piece.ID}
	case dice < 85:
		e = rules.Edit{Action: rules.RemovePiece, A: piece.ID}
	case dice < 92:
		return act(at, player.Input{Undo: true})
	default:
		drive := player.Input{Drive: int8(2*random.IntN(2) - 1)}
		return append(act(at, player.Input{Edit: rules.Edit{Action: rules.TakeMotors, A: piece.ID}}), Move{For: 500 * ms, Do: drive})
	}
	return act(at, player.Input{Edit: e})
}

package main

import (
	"math"
	"math/rand/v2"
)

// bot is the lab's rival. It only makes input, so it need not be deterministic.
func bot(f *Frame, r *rand.Rand) (in Input) {
	var me, foe *Vec
	for _, seat := range f.State.Seats {
		if b := f.Body(seat.Buggy); b != nil && seat.Player == f.Me {
			me = new(b.Pose.Pos())
		} else if b != nil {
			foe = new(b.Pose.Pos())
		}
	}
	if me == nil || foe == nil {
		return in
	}
	goal, to := width/2+270*math.Sin(f.Moment/110+2.5*float64(f.Me)), foe.Sub(*me)
	in.Left, in.Right, in.Jump, in.Fire = me.X > goal+30, me.X < goal-30, r.IntN(90) == 0, r.IntN(20) == 0
	in.Aim = math.Round(8*math.Atan2(to.Y-0.0008*to.X*to.X, to.X)) / 8 // allowing for the shell's fall
	return in
}

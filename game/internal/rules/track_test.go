package rules

import "testing"

func TestTrackSteersBetweenSamplesAndLetsGoOnTime(t *testing.T) {
	var track Track
	track.Add(HandState{Due: 10, Holding: 7, Pos: Vec{X: 100}})
	track.Add(HandState{Due: 12, Holding: 7, Pos: Vec{X: 120}})
	track.Add(HandState{Due: 14, Pos: Vec{X: 160}})
	track.Add(HandState{Due: 14, Pos: Vec{X: 900}}) // the empty hand moves on

	if _, due := track.At(9); due {
		t.Error("a sample acted before it was due")
	}
	for tick, x := range map[Tick]float64{10: 100, 11: 110, 12: 120, 13: 140} {
		if h, _ := track.At(tick); h.Holding != 7 || h.Pos.X != x {
			t.Errorf("tick %d: holding %d at x = %v, want 7 at %v", tick, h.Holding, h.Pos.X, x)
		}
	}
	if h, _ := track.At(14); h.Holding != 0 {
		t.Errorf("still holding %d on the tick of letting go", h.Holding)
	}
}

func TestTrackIsBoundedAndRecoversFromASampleFarAhead(t *testing.T) {
	var track Track
	for i := range 100 * trackLength {
		track.Add(HandState{Due: 1e9 + float64(i), Holding: 1})
	}
	if len(track.samples) > trackLength {
		t.Errorf("the track keeps %d samples", len(track.samples))
	}
	track.Add(HandState{Due: 5, Holding: 2})
	if h, _ := track.At(2e9); h.Holding != 2 {
		t.Errorf("holding %d, want the 2 of the newest sample", h.Holding)
	}
}

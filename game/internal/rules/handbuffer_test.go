package rules

import "testing"

func TestHandBufferSteersBetweenSamplesAndLetsGoOnTime(t *testing.T) {
	var buffer HandBuffer
	buffer.Add(HandState{Due: 10, Holding: 7, Pos: Vec{X: 100}})
	buffer.Add(HandState{Due: 12, Holding: 7, Pos: Vec{X: 120}})
	buffer.Add(HandState{Due: 14, Pos: Vec{X: 160}})
	buffer.Add(HandState{Due: 14, Pos: Vec{X: 900}}) // the empty hand moves on

	if _, due := buffer.At(9); due {
		t.Error("a sample acted before it was due")
	}
	for tick, x := range map[Tick]float64{10: 100, 11: 110, 12: 120, 13: 140} {
		if h, _ := buffer.At(tick); h.Holding != 7 || h.Pos.X != x {
			t.Errorf("tick %d: holding %d at x = %v, want 7 at %v", tick, h.Holding, h.Pos.X, x)
		}
	}
	if h, _ := buffer.At(14); h.Holding != 0 {
		t.Errorf("still holding %d on the tick of letting go", h.Holding)
	}
}

func TestHandBufferIsBoundedAndRecoversFromASampleFarAhead(t *testing.T) {
	var buffer HandBuffer
	for i := range 100 * handBufferLength {
		buffer.Add(HandState{Due: 1e9 + float64(i), Holding: 1})
	}
	if len(buffer.samples) > handBufferLength {
		t.Errorf("the buffer keeps %d samples", len(buffer.samples))
	}
	buffer.Add(HandState{Due: 5, Holding: 2})
	if h, _ := buffer.At(2e9); h.Holding != 2 {
		t.Errorf("holding %d, want the 2 of the newest sample", h.Holding)
	}
}

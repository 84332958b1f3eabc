package replay

import (
	"testing"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/rules"
)

func TestAMachineAndItsDrivingAreKept(t *testing.T) {
	motor := rules.Joint{
		Kind: rules.Motor, AtA: rules.Vec{X: 1, Y: 2}, AtB: rules.Vec{X: 3, Y: 4}, Angle: 0.5, Axis: 1.5, Min: -1, Max: 1,
		Length: 30, Stiffness: 9e5, Damping: 7, Speed: -8, Torque: 9e9, Break: 11,
	}
	want := rules.Snapshot{
		Room: rules.Room{Scene: rules.Empty, Width: rules.DefaultWidth}, Saving: 1,
		Bodies: []rules.Body{
			{ID: 1 << 50, Def: rules.KindWheel.Def(), Placed: true, Unsaved: true},
			{ID: 1 << 51, Def: rules.KindPlank.Def(), Placed: true, Still: true},
		},
		Blocks: []rules.Block{{ID: 3, Health: 1, Unsaved: true}},
		Joints: []rules.BodyJoint{{ID: 1 << 52, A: 1 << 50, B: 1 << 51, Joint: motor, Driver: 2, Placed: true, Unsaved: true}},
	}
	var record tape.Record
	var got rules.Snapshot
	room(&record, &want, false)
	room(&record, &got, true)
	expectNear(t, 0, got, want)

	var read player.Input
	edit := player.Input{Kick: 4, Undo: true, Drive: -1}
	input(&record, &edit, false)
	input(&record, &read, true)
	expectNear(t, 0, read, edit)
}

func TestAMapsHingesAreInAFileFromBeforeJoints(t *testing.T) {
	f := playback(t, "testdata/map-v1"+Extension).Frame()
	if want := len(f.Room.Level().Joints); want == 0 || len(f.Joints) != want || f.Body(f.Joints[0].A) == nil {
		t.Errorf("the map has %d joints, and the room %v", want, f.Joints)
	}
}

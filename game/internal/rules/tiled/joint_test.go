package tiled

import (
	"math"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
)

func TestEveryJointDoesAsItIsDrawn(t *testing.T) {
	room := play(load(t, "testdata/joints.tmx"), 8)
	pose := func(i int) rules.Pose { return room.Bodies[i].Pose }
	weight := 40.0 * 40 / rules.DensityUnit * rules.Gravity
	for what, c := range map[string]struct{ got, want float64 }{
		"the rope's load":           {pose(0).Y, 220},
		"the spring's load":         {pose(1).Y, 220 + weight/rules.Spring.Usual().Stiffness},
		"the welded shelf":          {pose(2).Y, 210},
		"the limited hinge's angle": {(pose(3).Angle) / degree, 30},
		"the slider":                {pose(4).X, 720 + 100/math.Sqrt2},
		"the table's top and leg":   {pose(5).Pos().Sub(pose(6).Pos()).Len(), 29},
		"the load that broke free":  {pose(7).Y, 660},
		"the motor's wheel":         {pose(9).Y, 648},
	} {
		if math.Abs(c.got-c.want) > 1 {
			t.Errorf("%s is at %.1f, want %.1f", what, c.got, c.want)
		}
	}
}

func TestACartIsNotDampedAsABridgeIs(t *testing.T) {
	cart := around(`<object x="100" y="100" width="200" height="16">` + moving + `</object>
		<object x="90" y="90" width="40" height="40">` + moving + `<ellipse/></object><object name="hinge" x="110" y="110"/>
		<object x="270" y="90" width="40" height="40">` + moving + `<ellipse/></object><object name="hinge" x="290" y="110"/>`)
	chassis := levelOf(load(t, write(t, "a.tmx", []byte(cart)))).Props[0]
	if link := rules.DefaultSettings(rules.Bridge).Room().Level().Props[3]; chassis.Drag != 0 || link.Drag == 0 {
		t.Errorf("the chassis has a drag of %g, and a link of the bridge %g", chassis.Drag, link.Drag)
	}
}

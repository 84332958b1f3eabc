package bot_test

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

var far = simnet.Conditions{RTT: 200 * time.Millisecond}

// A builder is a player who does one thing at a time, and waits to see it.
type builder struct {
	*rig.Client
	room *rig.Rig
	t    testing.TB
	next player.Input
}

func workshop(t testing.TB, c world.Config, modes ...player.Mode) (*rig.Rig, []*builder) {
	t.Helper()
	if c.Settings == (rules.Settings{}) {
		c.Settings = rules.DefaultSettings(rules.Empty)
	}
	r, err := rig.New(rig.Config{World: c, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	var builders []*builder
	for _, mode := range modes {
		b := &builder{room: r, t: t}
		b.Client = r.Join(rig.ClientConfig{Player: player.Config{Mode: mode}, Net: far, Every: 2, Input: func(time.Time, *player.Frame) player.Input {
			in := b.next
			b.next = player.Input{Drive: in.Drive, Grab: in.Grab, Pointer: in.Pointer, Pointing: in.Pointing}
			return in
		}})
		builders = append(builders, b)
	}
	r.Start()
	r.Run(time.Second)
	return r, builders
}

func (b *builder) sees() *player.Frame { return b.Player.Frame() }

func (b *builder) do(in player.Input) {
	b.next = in
	b.room.Run(time.Second / 2)
}

func (b *builder) edit(e rules.Edit) { b.do(player.Input{Edit: e}) }

func (b *builder) place(kind rules.Kind, x, y, angle float64) rules.ID {
	b.t.Helper()
	b.edit(rules.Edit{Action: rules.PlacePiece, Kind: kind, Pose: rules.Pose{X: x, Y: y, Angle: angle}})
	pieces := b.sees().PiecesAt(rules.Vec{X: x, Y: y}, 0)
	if len(pieces) == 0 || pieces[0].Kind != kind {
		b.t.Fatalf("no %v was placed: %v", kind, b.sees().Notices)
	}
	return pieces[0].ID
}

func (b *builder) pin(kind rules.JointKind, x, y float64) {
	e, _ := b.sees().PlanPin(kind, rules.Vec{X: x, Y: y}, 8)
	b.edit(e)
}

func (b *builder) link(kind rules.JointKind, from, to rules.Vec) {
	e, _ := b.sees().PlanLink(kind, from, to, 8)
	b.edit(e)
}

func (b *builder) letGo() { b.edit(rules.Edit{Action: rules.FreeAll}) }

// drive returns how far a body moves in a second of driving.
func (b *builder) drive(way int8, body rules.ID) rules.Vec {
	before := b.room.Server().Body(body).Pose.Pos()
	b.next.Drive = way
	b.room.Run(time.Second)
	b.do(player.Input{})
	return b.room.Server().Body(body).Pose.Pos().Sub(before)
}

func (b *builder) car() (chassis rules.ID) {
	chassis = b.place(rules.KindPlank, 400, 600, 0)
	for _, x := range [...]float64{320, 480} {
		b.place(rules.KindWheel, x, 610, 0)
		b.pin(rules.Motor, x+10, 625)
	}
	return chassis
}

func (b *builder) wantBuilt(blocks, pieces, joints int) {
	b.t.Helper()
	for who, room := range map[string]*rules.Snapshot{"the server": b.room.Server(), "the player": &b.sees().Snapshot} {
		if x, y, z := room.Built(); [...]int{x, y, z} != [...]int{blocks, pieces, joints} {
			b.t.Fatalf("%s has %d blocks, %d pieces and %d joints, want %d, %d and %d: %v", who, x, y, z, blocks, pieces, joints, b.sees().Notices)
		}
	}
}

func (b *builder) wantNotice(text string) {
	b.t.Helper()
	for _, n := range b.sees().Notices {
		if strings.Contains(n.Text, text) {
			return
		}
	}
	b.t.Errorf("the player was not told %q: %v", text, b.sees().Notices)
}

func TestACarIsBuiltDrivenAndTakenOverInEveryMode(t *testing.T) {
	for _, mode := range []player.Mode{player.Off, player.Snap, player.Smooth, player.Predict, player.Lockstep} {
		t.Run(mode.String(), func(t *testing.T) {
			r, players := workshop(t, world.Config{}, mode, player.Predict)
			ann, bob := players[0], players[1]
			car := ann.car()
			if moved := ann.drive(1, car); moved.Len() != 0 {
				t.Errorf("held still, it moved by %v", moved)
			}
			ann.letGo()
			if moved := ann.drive(1, car); moved.X < 200 {
				t.Errorf("its builder drove it %v", moved)
			}
			r.Run(time.Second)
			bob.edit(rules.Edit{Action: rules.TakeMotors, A: car})
			if hers, his := ann.drive(1, car), bob.drive(-1, car); hers.Len() > 2 || his.X > -200 {
				t.Errorf("once it was taken, its builder drove it %v and its taker %v", hers, his)
			}
			r.Run(time.Second)
			ann.wantBuilt(0, 3, 2)
			if off := ann.sees().Body(car).Pose.Pos().Sub(r.Server().Body(car).Pose.Pos()).Len(); off > 1 && mode != player.Off || off > 100 {
				t.Errorf("she sees it %.1f px from where it is", off)
			}
		})
	}
}

func TestAPieceCanBeAddedToAMachineThatIsFree(t *testing.T) {
	r, players := workshop(t, world.Config{}, player.Smooth)
	ann := players[0]
	car := ann.car()
	ann.letGo()
	r.Run(time.Second)
	before := r.Server().Body(car).Pose
	ann.place(rules.KindCrate, before.X, before.Y-20, 0)
	ann.pin(rules.Weld, before.X, before.Y)
	ann.letGo()
	if moved := r.Server().Body(car).Pose.Pos().Sub(before.Pos()); moved.Len() > 2 || len(r.Server().Machine(car)) != 3 || ann.drive(1, car).X < 100 {
		t.Errorf("it was moved by %v, and has the joints %v", moved, r.Server().Machine(car))
	}
}

func TestACraneLiftsACrateAndHoldsIt(t *testing.T) {
	r, players := workshop(t, world.Config{}, player.Predict)
	ann := players[0]
	ann.place(rules.KindPlank, 300, 580, math.Pi/2)
	ann.pin(rules.Weld, 300, 660)
	ann.place(rules.KindPlank, 380, 490, 0)
	ann.pin(rules.Motor, 300, 490)
	crate := ann.place(rules.KindCrate, 470, 654, 0)
	ann.link(rules.Rope, rules.Vec{X: 470, Y: 490}, rules.Vec{X: 470, Y: 635})
	ann.letGo()
	ann.drive(-1, crate)
	r.Run(3 * time.Second)
	if height := 654 - r.Server().Body(crate).Pose.Y; height < 100 {
		t.Errorf("the crate hangs %.0f px up", height)
	}
}

// This is the palette's recipe. Without the domino, a brisk pull tips the load off.
func TestACatapultThrowsACrate(t *testing.T) {
	r, players := workshop(t, world.Config{}, player.Predict)
	ann := players[0]
	arm := ann.place(rules.KindPlank, 900, 560, 0)
	ann.pin(rules.Hinge, 815, 560)
	ann.place(rules.KindDomino, 990, 530, 0)
	ann.pin(rules.Weld, 990, 560)
	ann.link(rules.Spring, rules.Vec{X: 900, Y: 560}, rules.Vec{X: 900, Y: 430})
	crate := ann.place(rules.KindCrate, 950, 520, 0)
	ann.letGo()
	r.Run(2 * time.Second)
	at := r.Server().Body(arm).Pose.ToWorld(rules.Vec{X: 70})
	for _, down := range [...]float64{0, 110, 110} {
		ann.do(player.Input{Pointer: at.Add(rules.Vec{Y: down}), Pointing: true, Grab: true})
	}
	ann.next = player.Input{}
	highest := rules.FloorY
	for range rules.TickRate {
		r.Step()
		highest = min(highest, r.Server().Body(crate).Pose.Y)
	}
	if t.Logf("it reached y = %.0f", highest); highest > 420 {
		t.Error("it did not rise 100 px")
	}
}

func TestAnEditPastALimitIsRefusedByName(t *testing.T) {
	_, players := workshop(t, world.Config{Limits: world.Limits{Pieces: 3}}, player.Snap)
	ann := players[0]
	car := ann.car()
	ann.pin(rules.Weld, 400, 600)
	for want, e := range map[string]rules.Edit{
		"full of pieces: the limit is 3": {Action: rules.PlacePiece, Kind: rules.KindCrate, Pose: rules.Pose{X: 900, Y: 300}},
		"no room for a crate":            {Action: rules.PlacePiece, Kind: rules.KindCrate, Pose: rules.Pose{X: 900, Y: rules.FloorY}},
		"cannot go there":                {Action: rules.PlacePiece, Kind: rules.KindBall, Pose: rules.Pose{X: 900, Y: 300}},
		"full of joints: the limit is 3": {Action: rules.Join, A: car, Joint: rules.Joint{Kind: rules.Rope, Length: 1000}},
		"too long":                       {Action: rules.Join, A: car, Joint: rules.Joint{Kind: rules.Rope, Length: 3000}},
		"moved apart":                    {Action: rules.Join, A: car},
		"unknown kind":                   {Action: rules.Join, A: car, Joint: rules.Joint{Kind: 200}},
		"has gone":                       {Action: rules.Join, A: car, B: 7},
		"no such edit":                   {Action: 200},
	} {
		ann.edit(e)
		ann.wantNotice(want)
	}
	ann.wantBuilt(0, 3, 3)
}

func TestAnEditIsPredictedInTheNextFrame(t *testing.T) {
	r, players := workshop(t, world.Config{}, player.Predict)
	players[0].next.Edit = rules.Edit{Action: rules.PlacePiece, Kind: rules.KindPlank, Pose: rules.Pose{X: 300, Y: 300, Angle: 0.3}}
	r.Run(2 * time.Second / 60)
	if len(players[0].sees().Bodies) != 1 || len(r.Server().Bodies) != 0 {
		t.Errorf("the player has %d bodies, and the server %d", len(players[0].sees().Bodies), len(r.Server().Bodies))
	}
}

func TestUndoTakesBackOnlyOnesOwnEditsInTurn(t *testing.T) {
	_, players := workshop(t, world.Config{}, player.Predict, player.Smooth)
	ann, bob := players[0], players[1]
	ann.edit(rules.Edit{Action: rules.Place, Cell: rules.Cell{X: 1, Y: 16}})
	car := ann.car()
	bob.place(rules.KindCrate, 900, 600, 0)
	ann.edit(rules.Edit{Action: rules.Place, Cell: rules.CellAt(rules.Vec{X: 900, Y: 600})})
	ann.wantNotice("in the way")
	ann.pin(rules.Hinge, 320, 610) // in place of a motor
	ann.edit(rules.Edit{Action: rules.RemovePiece, A: car})
	ann.edit(rules.Edit{Action: rules.Remove, Cell: rules.Cell{X: 1, Y: 16}})
	ann.wantBuilt(0, 3, 0)
	for _, want := range [][3]int{{1, 3, 0}, {1, 4, 2}, {1, 4, 2}, {1, 4, 1}, {1, 3, 1}, {1, 3, 0}, {1, 2, 0}, {1, 1, 0}, {0, 1, 0}, {0, 1, 0}} {
		ann.do(player.Input{Undo: true})
		ann.wantBuilt(want[0], want[1], want[2])
	}
	ann.wantNotice("nothing of yours")
}

func TestEachSceneKeepsItsOwnBuild(t *testing.T) {
	r, players := workshop(t, world.Config{}, player.Predict)
	ann := players[0]
	ann.car()
	ann.edit(rules.Edit{Action: rules.Place, Cell: rules.Cell{X: 1, Y: 16}})
	built := r.Server().Build().Encode()
	ann.do(player.Input{Reset: true})
	ann.wantBuilt(1, 3, 2)
	ann.do(player.Input{NextScene: true})
	ann.wantBuilt(0, 0, 0)
	for r.Server().Room.Scene != rules.Empty {
		ann.do(player.Input{NextScene: true})
	}
	if !bytes.Equal(r.Server().Build().Encode(), built) {
		t.Errorf("it came back as %+v", r.Server().Build())
	}
}

// A disk saves when it is told to.
type disk struct {
	offered        uint32
	waiting, saved rules.SavedRoom
	report         rules.SaveReport
}

func (d *disk) Save(revision uint32, room rules.SavedRoom) { d.offered, d.waiting = revision, room }
func (d *disk) Report() rules.SaveReport                   { return d.report }
func (d *disk) sync() {
	d.saved, d.report = d.waiting, rules.SaveReport{Revision: d.offered, Saving: rules.Saved}
}

func TestAPieceCountsOnceItIsSavedAndGoesIfItCannotBe(t *testing.T) {
	d := &disk{report: rules.SaveReport{Saving: rules.Saved}}
	r, players := workshop(t, world.Config{Settings: rules.DefaultSettings(rules.Rain), Saver: d}, player.Predict)
	ann := players[0]
	ann.do(player.Input{NextScene: true})
	ann.car()
	ann.wantBuilt(0, 0, 0)
	d.sync()
	ann.place(rules.KindCrate, 400, 570, 0)
	ann.pin(rules.Weld, 400, 594)
	ann.wantBuilt(0, 3, 2)

	d.report.Saving = rules.DiskFull
	ann.do(player.Input{})
	ann.wantNotice("not saved: the server's disk is full")
	ann.edit(rules.Edit{Action: rules.RemovePiece, A: r.Server().Bodies[0].ID})
	ann.wantNotice("nothing can be built just now")
	d.sync()
	ann.do(player.Input{})
	ann.wantBuilt(0, 3, 2)

	// The room opens again in the scene that it was left in, and its car still drives.
	r, players = workshop(t, world.Config{Settings: rules.DefaultSettings(rules.Rain), Saved: d.saved}, player.Predict)
	ann = players[0]
	ann.wantBuilt(0, 3, 2)
	ann.letGo()
	car := r.Server().Bodies[0].ID
	ann.edit(rules.Edit{Action: rules.TakeMotors, A: car})
	if moved := ann.drive(1, car); moved.X < 200 {
		t.Errorf("it drove %v", moved)
	}
}

func TestBlocksOfFormat1AreNotDoubledByAMapThatHasThem(t *testing.T) {
	level := rules.NewLevel(rules.Empty, rules.DefaultWidth)
	block := func(x int16) rules.Block { return rules.Block{Cell: rules.Cell{X: x, Y: 16}, Health: 3} }
	level.Solids, level.Build.Blocks = []rules.Body{block(1).Cell.Solid()}, []rules.Block{block(2)}
	settings := rules.DefaultSettings(rules.Custom)
	var err error
	if settings.Map, err = rules.NewMap(level); err != nil {
		t.Fatal(err)
	}
	saved := rules.SavedRoom{Builds: map[string]rules.Build{rules.NoScene: {Blocks: []rules.Block{block(1), block(2), block(3)}}}}
	_, players := workshop(t, world.Config{Settings: settings, Saved: saved}, player.Snap)
	players[0].wantBuilt(2, 0, 0)
}

func TestWhatANarrowerArenaLeavesOutsideIsKept(t *testing.T) {
	outside := rules.Build{
		Blocks: []rules.Block{{Cell: rules.Cell{X: 100, Y: 16}, Health: 2}},
		Pieces: []rules.Body{{Def: rules.KindCrate.Def(), Pose: rules.Pose{X: 5000, Y: 300}, Still: true}},
	}
	r, players := workshop(t, world.Config{Saved: rules.SavedRoom{Builds: map[string]rules.Build{"empty": outside}}}, player.Predict)
	players[0].letGo()
	if got := r.Server().Build(); !bytes.Equal(got.Encode(), outside.Encode()) {
		t.Errorf("it has become %+v", got)
	}
}

func TestTinkerersStayInStepAndTheirBuildCanBeSaved(t *testing.T) {
	modes := []player.Mode{player.Predict, player.Lockstep, player.Smooth, player.Snap, player.Off}
	r, players := workshop(t, world.Config{Settings: rules.DefaultSettings(rules.Sandbox)}, modes...)
	for i, p := range players {
		b, _ := bot.New("tinker", seed+uint64(i))
		feel.Perform(r, p.Client, b)
	}
	for range 8 {
		r.Run(time.Second)
		if _, err := rules.DecodeBuild(r.Server().Build().Encode()); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	if _, pieces, joints := r.Server().Built(); pieces < 20 || joints < 10 {
		t.Errorf("seed %d: they left %d pieces and %d joints", seed, pieces, joints)
	}
	for i, p := range players {
		if desyncs := p.sees().Stats.Desyncs; p.Err != nil || desyncs > 0 {
			t.Errorf("seed %d, %v: %d desyncs, %v", seed, modes[i], desyncs, p.Err)
		}
	}
}

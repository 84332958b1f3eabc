package rules

import (
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// Game is Boxfall as a state, an input and a step. The server runs it, and so does
// each player who predicts or is in lockstep.
var Game = rollback.Define(rollback.Rules[State, Data, Input]{
	TickRate: TickRate,
	Schema:   Schema,
	Space:    space,
	Step:     step,
	Guess:    guessHand,
	Commands: []rollback.CommandKind{Spawns, Edits},
	Owner:    func(d Data) PlayerID { return d.Thrower },
})

// These are package rollback's types, for this game.
type (
	// A World is a room as the step has it.
	World = rollback.World[State, Data]
	// A Live is a body in a World.
	Live = rollback.Body[Data]
	// A LiveJoint is a joint in a World.
	LiveJoint = rollback.Joint[Data]
	// A Frame is a World at one moment, as plain data. [Snapshot.Fill] reads one.
	Frame = rollback.Frame[State, Data]
	// A Server runs the game for a room.
	Server = rollback.Server[State, Data, Input]
	// A Client is a player's end of it.
	Client = rollback.Client[State, Data, Input]
)

// State is all of a room but its bodies and joints.
type State struct {
	Room Room
	// Pace is the percentage of real time that the server manages to simulate.
	Pace uint8
	// Seed and Started, the scene's first tick, decide the boxes that the scene spawns.
	Seed    uint64
	Started Tick
	Boxes   int // how many there are, not counting props
	// Allowance is how many of them the scene may bring that up to.
	Allowance Allowance
	Workshop  Workshop
}

// Data is what the game keeps with each body and joint.
type Data struct {
	Kind Kind
	Prop PropNumber
	Hue  Hue
	By   PlayerID // who made it; nobody for the scene
	Born Tick
	// Reprieve is how much longer than the room's Lifetime a box lasts, for having been held.
	Reprieve Tick
	// Holder has it in hand. Thrower is the last to have held an OwnerSimulated body.
	Holder, Thrower PlayerID
	Part            Part
}

// step is everything that happens in a tick, after the physics has moved the bodies.
func step(w *World, inputs []rollback.Input[Input]) {
	for c := range Paces.In(w) {
		w.State.Pace = c.Value.Percent
	}
	for c := range Allowances.In(w) {
		w.State.Allowance = c.Value
	}
	for c := range Starts.In(w) {
		startScene(w, c.Value)
	}
	letGo(w, inputs)
	removeBoxes(w)
	spawnBoxes(w, inputs)
	stepBuild(w, inputs)
	takeHold(w, inputs)
}

// space returns the physics of a state's level, with its walls and solids.
func space(s *State) (physics.Config, []physics.BodyDef) {
	level := s.Room.Level()
	return physics.Config{StepRate: TickRate, Gravity: Vec{Y: Gravity}, Bounds: level.Arena, MaxSpeed: MaxSpeed}, level.Scenery()
}

// The commands that are the server's own.
var (
	Starts = rollback.NewCommand[Start]("start")
	Paces  = rollback.NewCommand[Pace]("pace")
)

// A Pace is the news that State.Pace has changed.
type Pace struct{ Percent uint8 }

// A Start begins a scene afresh. Make one with Settings.Start.
type Start struct {
	Scene      Scene
	Width      int
	Lifetime   Tick
	SpawnRate  float64
	Seed       uint64
	Map, Build string // encoded
}

// Start returns the command that begins the settings' scene, with a build in it.
func (s Settings) Start(build Build) Start {
	room := s.Room()
	start := Start{Scene: room.Scene, Width: room.Width, Lifetime: room.Lifetime, SpawnRate: room.SpawnRate, Seed: s.Seed, Build: string(build.Encode())}
	if room.Map != nil {
		start.Map = room.Map.Data()
	}
	return start
}

func startScene(w *World, start Start) {
	s, before := &w.State, w.State.Room
	s.Room = Room{Scene: start.Scene, Width: start.Width, Lifetime: start.Lifetime, SpawnRate: start.SpawnRate, Round: before.Round + 1}
	if before.Map != nil && before.Map.Data() == start.Map {
		s.Room.Map = before.Map
	} else if start.Map != "" {
		s.Room.Map = DecodeMap(start.Map)
	}
	s.Seed, s.Started, s.Boxes = start.Seed, w.Tick, 0
	_ = w.Reset() // every level has been checked

	level := s.Room.Level()
	addAll(w, level.Props, level.Joints)
	build, _ := DecodeBuild([]byte(start.Build)) // the server has checked it
	for _, block := range build.Blocks {
		block.ID = w.NewID(0)
		_, _ = block.AddTo(w)
	}
	for i := range build.Pieces {
		// One that a narrower arena has left outside waits there for a wider one.
		if p := &build.Pieces[i]; !level.Arena.Contains(p.Pose.Pos()) {
			p.Still = true
		}
	}
	addAll(w, build.Pieces, build.Joints)
	SettleMachines(w)
}

// addAll adds bodies, and joints that name them by their places in the list. What the
// physics refuses is left out.
func addAll(w *World, bodies []Body, joints []BodyJoint) {
	ids := []ID{0} // the arena comes first
	for _, b := range bodies {
		b.ID, b.Born = w.NewID(0), w.Tick
		_, _ = b.AddTo(w)
		ids = append(ids, b.ID)
	}
	for _, j := range joints {
		j.ID, j.A, j.B = w.NewID(0), ids[j.A], ids[j.B]
		_, _ = j.AddTo(w)
	}
}

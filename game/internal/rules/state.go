package rules

// A Room is the state that concerns everybody. There is one in each room.
type Room struct {
	Scene    Scene
	Width    int
	Lifetime Tick // of a box; 0 is for ever
	// SpawnRate is the boxes a second that the scene spawns.
	SpawnRate float64
	// Round counts the times that a scene has started. A Sim begins afresh
	// with each, so two that see one start are identical whatever came before.
	Round uint32
	// Pace is the percentage of real time that the server manages to simulate.
	// It is below 100 while the room is overloaded.
	Pace uint8
	// Saving says what becomes of the build.
	Saving Saving

	// Map is the level of a scene that has one. It travels in MapParts, so read
	// a room with ReadRoom or Snapshot.Capture.
	Map *Map `net:"-"`
}

// Level returns the room's level. Its lists may be shared: do not change them.
func (r Room) Level() Level {
	if r.Map != nil {
		return r.Map.level
	}
	return NewLevel(r.Scene, r.Width)
}

// Name returns what the room's scene is called.
func (r Room) Name() string {
	if r.Map != nil && r.Map.level.Name != "" {
		return r.Map.level.Name
	}
	return r.Scene.String()
}

// SameLevel reports whether two rooms have the same level.
func (r Room) SameLevel(other Room) bool {
	return r.Scene == other.Scene && r.Width == other.Width && r.Map.Sum() == other.Map.Sum()
}

// BoxState is a body that the server simulates: one that is not
// OwnerSimulated. There are thousands, so only the pose ever changes. Velocity is not
// sent: it follows from the poses.
type BoxState struct {
	X, Y  float64    `net:"step=0.0625,lerp"`
	Angle float64    `net:"angle=4096,lerp"`
	Kind  Kind       `net:"init"`
	Prop  PropNumber `net:"init"`
	Hue   Hue        `net:"init"`
	Born  Tick       `net:"init"` // a player may ask for a tick to come, and the server has the last word
}

// Pose returns where the box is.
func (b BoxState) Pose() Pose { return Pose{X: b.X, Y: b.Y, Angle: b.Angle} }

// At returns the state with another pose.
func (b BoxState) At(p Pose) BoxState {
	b.X, b.Y, b.Angle = p.X, p.Y, p.Angle
	return b
}

// BallState is an OwnerSimulated body. Whoever grabbed it last simulates it and writes this;
// the server does while nobody owns it. The motion is sent because the next
// owner carries on from it.
type BallState struct {
	X, Y   float64    `net:"step=0.0625,lerp"`
	Angle  float64    `net:"angle=4096,lerp"`
	Motion Motion     `net:"step=0.0625"`
	Prop   PropNumber `net:"init"`
	Hue    Hue        `net:"init"`
	Born   Tick       `net:"init"`
}

// Pose returns where the ball is.
func (b BallState) Pose() Pose { return Pose{X: b.X, Y: b.Y, Angle: b.Angle} }

// At returns the state with another pose and motion.
func (b BallState) At(p Pose, m Motion) BallState {
	b.X, b.Y, b.Angle, b.Motion = p.X, p.Y, p.Angle, m
	return b
}

// HandState is what the other players draw of a hand. The server spawns it when
// the player joins, and the player writes it, at HandRate.
type HandState struct {
	Pos      Vec `net:"step=0.0625,lerp"`
	Shown    bool
	Holding  ID // as in HandInput
	HandOver bool

	Name string `net:"init"`
	Hue  Hue    `net:"init"`
}

// A Grip is a hand's hold on a body, exactly as the server applies it. A
// HandState is the player's input, and a Grip is the joint that results.
type Grip struct {
	Player PlayerID `net:"init"`
	Body   ID       `net:"init"`
	Anchor Vec      `net:"step=0.0625"`
	Target Vec      `net:"step=0.0625,lerp"`
}

// BlockState is a block on the grid.
type BlockState struct {
	Cell   Cell `net:"init"`
	Health uint8
}

// A Look tells the server what a player needs to be sent.
type Look struct {
	// View is the part of the arena on screen. Zero asks for all of it.
	View Rect `net:"step=1"`
	// Unsynced asks for everything, so that a missing object never passes for
	// desync. It does not lift the server's cap on bandwidth.
	Unsynced bool
}

// A Stand asks the server to stand a prop in a cell, as Snapshot.Stand does.
type Stand struct {
	Kind Kind
	Cell Cell
}

// A Dismantle asks the server to remove a prop that a Stand placed.
type Dismantle struct{ Body ID }

// A Hit tells everybody of a punch that landed.
type Hit struct {
	By     PlayerID
	Cell   Cell
	Health uint8 // what the block has left; 0 if this punch destroyed it
}

// A Clear asks the server to remove every box. Props and blocks stay.
type Clear struct{}

// A Kick asks the server to remove another player from the room.
type Kick struct{ Player PlayerID }

// Kicked is the reason that such a player is given.
const Kicked = "the master has removed you from the room"

// A SceneChange asks the server to start a scene, or to reset the one that is
// playing. Blocks stay.
type SceneChange struct{ Scene Scene }

// A Notice tells a player why an edit or a command was refused.
type Notice struct{ Text string }

package window

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/ui/window/hud"
	"github.com/boxfall/boxfall/game/internal/ui/window/pointing"
	"github.com/boxfall/boxfall/game/internal/ui/window/saving"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Game is a window onto a room.
type Game struct {
	// Session says whom to join, and as whom. The window sets the player's
	// Monitor and OnSnapshot.
	Session session.Config
	Tile    Tile
	// Welcome, if any, is shown for a few seconds after joining.
	Welcome string

	// Public, if set, is the host and port by which others reach the server.
	Public string

	// Entered, if set, hears of each room that the player gets into.
	Entered func(session.Address)
	// Ask, if set, asks for a password in place of the window, when the server
	// has stopped taking the one that was given. It runs on another goroutine.
	Ask func(why session.Status) Entry

	// Moves, if set, names rooms of the same server to leave for.
	Moves <-chan string
	// Hidden, if set, pulses several times a second while no frames are drawn.
	Hidden <-chan struct{}

	// Await, if set, is given the session before the window opens, and may
	// update it until it has joined. Its error is Play's.
	Await func(*session.Session) error

	saving.Recordings
}

// Play opens a window and plays until it is closed or ctx ends. If the room
// cannot be joined in the first place, it returns why.
func Play(ctx context.Context, g Game) error {
	title := "Boxfall"
	if name := g.Session.Player.Hello.Name; name != "" {
		title += ": " + name
	}
	p := newPlay(g, nil)
	if g.Await != nil {
		if err := g.Await(p.session); err != nil {
			p.Close()
			return err
		}
	}
	// A window may take longer to open than a server waits. A session that has had
	// one update sees that gap, and tries again.
	p.session.Update(time.Now(), player.Input{})
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go p.playHidden(ctx)
	return run(ctx, p, title, g.Tile.place)
}

// play is the screen of the game itself.
type play struct {
	mu sync.Mutex // held by a frame or a pulse

	game     Game
	menu     *menu // to go back to; may be nil
	session  *session.Session
	door     door
	lastRoom string // that was left for this one, if any
	hiding   hiding
	joined   bool // at least once
	now      time.Time
	frames   int64     // received so far
	heard    time.Time // when the last of them came

	keyboard   gui.Keyboard
	hand       pointing.Hand
	lens       pointing.Lens
	ghosts     hud.Ghosts
	networks   experiment.Networks
	card       card
	invitation invitation
	players    playerList
	coach      coach
	herald     herald
	skipped    hud.Skipped
	toast      gui.Toast
	mapSaver   saving.MapSaver
	capture    saving.Capture

	instruments bool
	gauges      hud.Instruments
}

func newPlay(g Game, back *menu) *play {
	p := &play{game: g, menu: back, capture: saving.Capture{Recordings: g.Recordings}}
	p.game.Session.Player.Monitor = p.gauges.Add
	p.game.Session.Player.OnSnapshot = func(s *rules.Snapshot) { p.capture.Received(p.now, s) }
	p.connect()
	if g.Welcome != "" {
		p.toast = gui.Say(g.Welcome)
	} else if experiment.PresetIndex(g.Session.Net) < 0 {
		p.announceNetwork()
	}
	return p
}

func (p *play) Close() {
	p.session.Close()
	p.capture.Close()
}

func (p *play) Draw(c *gui.Canvas) gui.Screen {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hiding.show()
	covered := p.covered(c)
	if p.menu != nil && !p.keyboard.Helping && !c.Bare && c.Take(ebiten.KeyEscape) {
		return p.leave(nil)
	}
	restore := func() {}
	if covered || p.asksForPassword() {
		restore = c.Withhold()
	}

	arena := c.Bounds
	footer := p.keyboard.Cut(c, &arena)
	commands := p.keyboard.Run(c, p.commands())
	p.header(c, hud.CutHeader(c, &arena, hud.Explain(p.session.Player().Mode(), p.trouble())))
	var graphs, monitor picture.Rect
	if p.instruments && !c.Bare {
		graphs, monitor = hud.InstrumentAreas(&arena)
	}

	f := p.session.Player().Frame()
	level := pointing.LevelOf(&f.Snapshot)
	p.hand.Lead(&p.lens, f)
	p.lens.Steer(c, arena, level, p.hand.Gesture == pointing.Panning)
	camera := p.lens.Camera(arena, level)
	in := p.hand.Input(c, camera, f)
	if seen := camera.Visible(); !p.mapSaver.Wanted && !(seen.Grow(1).Contains(rules.Vec{}) && seen.Grow(1).Contains(level.Size())) {
		in.View = seen
	}
	p.update(c.Now, in)

	f = p.session.Player().Frame()
	if p.joined {
		if !p.hand.Building() { // or its hints would run out unseen
			p.coach.update(c.Elapsed, moment{in, f, p.trouble(), p.ghosts.Shown(f.Mode)})
		}
		p.skipped.Update(f.Room, &p.toast)
		p.gauges.Sample(c.Elapsed, f)
		p.capture.Played(c.Now, in, f, p.game.Session.Net, p.datagrams())
		p.capture.Announce(&p.toast)
		p.mapSaver.Update(c, f, &p.toast)
		p.drawRoom(c, camera, f)
		if graphs.W > 0 {
			c.Layer(c.Bounds)
			p.gauges.Draw(c, graphs, monitor, f)
		}
		c.Layer(arena)
		c.Messages(pointing.Above(c, arena, f), &p.toast, hud.Notices(slices.Concat(f.Notices, p.warnings(f))))
	}
	if !covered {
		restore()
	}
	next := p.connection(c, arena)
	p.keyboard.Draw(c, footer, commands)
	if covered {
		restore()
		p.drawCard(c)
	}
	return next
}

// public returns the room's address for other people.
func (p *play) public() session.Address {
	address := p.game.Session.Address
	address.Host = cmp.Or(p.game.Public, address.Host)
	return address
}

func (p *play) datagrams() bool { return p.session.Status().Transport == session.UDP }

// trouble returns what the simulated network and the real one do together. No
// real link is even, since frames do not keep step with ticks.
func (p *play) trouble() player.Trouble {
	const felt = 60 * time.Millisecond // a measured round trip includes a frame or two
	trouble := lab.Trouble(p.game.Session.Net) | player.Jitter
	if !p.game.Session.Address.Local() && p.session.Player().Frame().Stats.RTT > felt {
		trouble |= player.Latency
	}
	return trouble
}

func (p *play) commands() []gui.Command {
	me := p.session.Player()
	commands := slices.Concat(p.hand.Basics(), []gui.Command{
		{Key: ebiten.KeyS, Help: "switch sync off, or back on", Do: me.ToggleSync},
		p.ghosts.Command(me.Mode()),
		{Key: ebiten.KeyN, Help: "next simulated network", Do: p.cycleNetwork},
	}, hud.ModeCommands(player.ModeNames(", "), me.SetMode), p.hand.Switches(), []gui.Command{
		gui.Toggle(ebiten.KeyI, "instruments", "graphs, and the library's monitor", &p.instruments),
	}, p.cardCommands())
	if p.menu != nil {
		commands = append(commands, gui.Command{Cap: "Esc", Help: "back to the menu"})
	}
	commands = append(commands, p.capture.Commands("start or stop a recording", p.capture.Toggle)...)
	commands = append(commands, p.mapSaver.Command())
	powers := append(p.hand.Powers(), gui.Command{
		Key: ebiten.KeyBackspace, Cap: "Bksp", Button: "reset", Help: "reset the scene (master only)", Do: func() { p.hand.Next.Reset = true },
	})
	if f := me.Frame(); !f.Joined || f.Master != f.Me {
		powers = gui.WithoutButtons(powers)
	}
	return slices.Concat(commands, powers, pointing.LensHelp)
}

func (p *play) cycleNetwork() {
	p.game.Session.Net = p.networks.After(p.game.Session.Net)
	p.session.SetNet(p.game.Session.Net)
	p.announceNetwork()
}

func (p *play) announceNetwork() {
	p.toast = gui.Mention("Simulated network: " + experiment.NetworkWords(p.game.Session.Net))
}

func (p *play) header(c *gui.Canvas, row picture.Rect) {
	me := p.session.Player()
	badge := gui.Button{Key: "S", Text: "SYNC OFF", On: true, Tint: hud.ModeTint(me.Mode())}
	place := row.CutLeft(c.Width(badge))
	row.CutLeft(3 * gui.ButtonGap)
	if me.Mode() != player.Off {
		badge.Text = "SYNC ON"
	}
	if c.Button(place, badge) {
		me.ToggleSync()
	}
	if hud.NetworkButton(c, &row, p.game.Session.Net, p.datagrams()) {
		p.cycleNetwork()
	}
	hud.ModeButtons(c, &row, me.Mode(), me.SetMode)
}

func (p *play) drawRoom(c *gui.Canvas, camera picture.Camera, f *player.Frame) {
	arena := camera.Area
	c.Layer(arena)
	p.hand.Draw(c, camera, f, view.Style{Ghosts: p.ghosts.Of(f)})
	if f.Mode == player.Off {
		hud.FrameInWarning(c, arena)
	}
	if c.Bare {
		return
	}

	c.Layer(arena)
	hud.Roster(c, arena, f)
	p.corner(c, arena)
	hud.ErrorReadout(c, arena, f)
	pointing.ScrollBar(c, camera, pointing.LevelOf(&f.Snapshot))
	if !p.instruments && !p.hand.Building() {
		p.coach.draw(c, camera, &f.Snapshot)
	}
	p.hand.Controls(c, arena, f)
	c.Layer(arena)
	p.capture.Draw(c, arena)
}

// warnings says what is wrong with a link that is still up. A pulled cable takes
// seconds to count as lost, and a frozen room needs explaining before then.
func (p *play) warnings(f *player.Frame) []player.Notice {
	const worrying = 1500 * time.Millisecond // a room at rest still sends four frames a second
	if f.Stats.Frames != p.frames || !f.Joined {
		p.frames, p.heard = f.Stats.Frames, p.now
	}
	switch silence, pace := p.now.Sub(p.heard), f.Pace; {
	case silence > worrying && p.game.Session.Net.Loss == 1:
		return []player.Notice{{Text: losesAll}}
	case f.Stats.Frames > 0 && silence > worrying:
		return []player.Notice{{Text: fmt.Sprintf("Nothing from the server for %.0f s", silence.Seconds())}}
	case f.Joined && pace > 0 && pace < 100:
		return []player.Notice{{Text: fmt.Sprintf("The server is overloaded, and running at %d%% speed", pace)}}
	}
	return nil
}

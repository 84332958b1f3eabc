package window

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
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

	// Await, if set, is given the session before the window opens, and may
	// update it until it has joined. Its error is Play's.
	Await func(*session.Session) error

	Recordings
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
			p.close()
			return err
		}
	}
	return run(ctx, p, title, g.Tile.place)
}

// play is the screen of the game itself.
type play struct {
	game    Game
	menu    *menu // to go back to; may be nil
	session *session.Session
	door    door
	joined  bool // at least once
	now     time.Time
	frames  int64     // received so far
	heard   time.Time // when the last of them came

	keyboard   keyboard
	hand       hand
	lens       lens
	ghosts     ghosts
	networks   networks
	invitation invitation
	coach      coach
	herald     herald
	toast      toast
	mapSaver   mapSaver
	capture    capture

	instruments bool
	scope       scope
	monitor     monitor
}

func newPlay(g Game, back *menu) *play {
	p := &play{game: g, menu: back, capture: capture{Recordings: g.Recordings}}
	p.game.Session.Player.Monitor = p.monitor.add
	p.game.Session.Player.OnSnapshot = func(s *rules.Snapshot) { p.capture.received(p.now, s) }
	p.connect()
	if g.Welcome != "" {
		p.toast = say(g.Welcome)
	} else if presetIndex(g.Session.Net) < 0 {
		p.announceNetwork()
	}
	return p
}

func (p *play) close() {
	p.session.Close()
	p.capture.close()
}

func (p *play) frame(c *canvas) screen {
	p.now = c.now
	inviting := p.invitation.open && !c.take(ebiten.KeyEscape) && !c.take(ebiten.KeyL)
	p.invitation.open = inviting
	if p.menu != nil && !p.keyboard.helping && !c.bare && c.take(ebiten.KeyEscape) {
		return p.leave(nil)
	}
	restore := func() {}
	if inviting || p.asksForPassword() {
		restore = c.withhold()
	}

	arena := c.bounds
	footer := p.keyboard.cut(c, &arena)
	commands := p.keyboard.run(c, p.commands())
	p.header(c, c.cutHeader(&arena, explain(p.session.Player().Mode(), p.trouble())))
	var graphs, monitor view.Rect
	if p.instruments && !c.bare {
		graphs, monitor = instrumentAreas(&arena)
	}

	f := p.session.Player().Frame()
	level := levelOf(&f.Snapshot)
	p.lens.steer(c, arena, level, p.hand.gesture == panning)
	camera := p.lens.camera(arena, level)
	in := p.hand.input(c, camera, &f.Snapshot)
	if seen := camera.Visible(); !p.mapSaver.wanted && !(seen.Grow(1).Contains(rules.Vec{}) && seen.Grow(1).Contains(level.Size())) {
		in.View = seen
	}
	p.session.Update(c.now, in)

	f = p.session.Player().Frame()
	p.joined = p.joined || f.Joined
	if p.joined {
		p.coach.update(c.elapsed, moment{in, f, p.trouble(), p.ghosts.shown(f.Mode)})
		p.herald.update(f, p.session.Status(), &p.toast)
		p.scope.sample(c.elapsed, f)
		p.capture.played(c.now, in, f, lab.Link{Net: p.game.Session.Net, Datagram: p.session.Status().Transport == session.UDP})
		p.capture.announce(&p.toast)
		p.mapSaver.update(c, &f.Snapshot, 2*f.Stats.RTT+time.Second/2, &p.toast)
		p.drawRoom(c, camera, f)
		if graphs.W > 0 {
			c.layer(c.bounds)
			p.scope.draw(c, graphs, f, "")
			p.monitor.draw(c, monitor, &f.Snapshot)
		}
		c.layer(arena)
		c.messages(arena, &p.toast, slices.Concat(f.Notices, p.warnings(f)))
	}
	if !inviting {
		restore()
	}
	next := p.connection(c, arena)
	p.keyboard.draw(c, footer, commands)
	if inviting && p.invitation.open {
		if restore(); p.invitation.card(c, p.public()) {
			p.move(roomname.Fresh())
		}
	}
	return next
}

// public returns the room's address for other people.
func (p *play) public() session.Address {
	address := p.game.Session.Address
	address.Host = cmp.Or(p.game.Public, address.Host)
	return address
}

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

func (p *play) commands() []command {
	me := p.session.Player()
	commands := slices.Concat(p.hand.basics(), []command{
		{key: ebiten.KeyS, help: "switch sync off, or back on", do: me.ToggleSync},
		p.ghosts.command(me.Mode()),
		{key: ebiten.KeyN, help: "next simulated network", do: p.cycleNetwork},
	}, modeCommands(player.ModeNames(", "), me.SetMode), p.hand.switches(), []command{
		toggle(ebiten.KeyI, "instruments", "graphs, and the library's monitor", &p.instruments),
		{key: ebiten.KeyL, help: "invite: this room's link, or a new room", do: p.invitation.show},
	})
	if p.menu != nil {
		commands = append(commands, command{cap: "Esc", help: "back to the menu"})
	}
	commands = append(commands, p.capture.commands("start or stop a recording", p.capture.toggle)...)
	commands = append(commands, p.mapSaver.command())
	powers := append(p.hand.powers(), command{
		key: ebiten.KeyBackspace, cap: "Bksp", button: "reset", help: "reset the scene (master only)", do: func() { p.hand.next.Reset = true },
	})
	if f := me.Frame(); !f.Joined || f.Master != f.Me {
		powers = withoutButtons(powers)
	}
	return slices.Concat(commands, powers, lensHelp)
}

func (p *play) cycleNetwork() {
	p.game.Session.Net = p.networks.after(p.game.Session.Net)
	p.session.SetNet(p.game.Session.Net)
	p.announceNetwork()
}

func (p *play) announceNetwork() {
	p.toast = mention("Simulated network: " + networkWords(p.game.Session.Net))
}

func (p *play) header(c *canvas, row view.Rect) {
	me := p.session.Player()
	badge := button{key: "S", text: "SYNC OFF", on: true, tint: modeTint(me.Mode())}
	place := cutLeft(&row, c.width(badge))
	cutLeft(&row, 3*buttonGap)
	if me.Mode() != player.Off {
		badge.text = "SYNC ON"
	}
	if c.button(place, badge) {
		me.ToggleSync()
	}
	if c.networkButton(&row, p.game.Session.Net, p.session.Status().Transport) {
		p.cycleNetwork()
	}
	c.modeButtons(&row, me.Mode(), me.SetMode)
}

func (p *play) drawRoom(c *canvas, camera view.Camera, f *player.Frame) {
	arena := camera.Area
	c.layer(arena)
	p.hand.draw(c, camera, f, view.Style{Ghosts: p.ghosts.of(f)})
	if f.Mode == player.Off {
		c.frameInWarning(arena)
	}
	if c.bare {
		return
	}

	c.layer(arena)
	c.roster(arena, f)
	p.invitation.corner(c, arena, p.public())
	c.errorReadout(arena, f)
	c.scrollBar(camera, levelOf(&f.Snapshot))
	if !p.instruments {
		p.coach.draw(c, camera, &f.Snapshot)
	}
	c.layer(arena)
	p.capture.draw(c, arena)
}

// warnings says what is wrong with a link that is still up. A pulled cable takes
// seconds to count as lost, and a frozen room needs explaining before then.
func (p *play) warnings(f *player.Frame) []player.Notice {
	const worrying = 1500 * time.Millisecond // a room at rest still sends four frames a second
	if f.Stats.Frames != p.frames || !f.Joined {
		p.frames, p.heard = f.Stats.Frames, p.now
	}
	switch silence, pace := p.now.Sub(p.heard), f.Room.Pace; {
	case silence > worrying && p.game.Session.Net.Loss == 1:
		return []player.Notice{{Text: losesAll}}
	case f.Stats.Frames > 0 && silence > worrying:
		return []player.Notice{{Text: fmt.Sprintf("Nothing from the server for %.0f s", silence.Seconds())}}
	case f.Joined && pace > 0 && pace < 100:
		return []player.Notice{{Text: fmt.Sprintf("The server is overloaded, and running at %d%% speed", pace)}}
	}
	return nil
}

package lab

import (
	"fmt"
	"image/color"
	"strconv"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/instrument"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func (s *Screen[S, B, I]) drawServer(c *gui.Canvas, l *layout) {
	if l.monitor.W > 0 {
		c.Layer(l.monitor)
		c.Add(picture.Panel(l.monitor, 8, picture.Background))
		s.Monitor.Draw(c.Picture, l.monitor, s.Name)
	}
	arena := l.panes[serverPane].arena
	if arena.W < 1 || arena.H < 1 {
		return
	}
	c.Layer(arena)
	c.Fill(arena, picture.Background)
	s.Stage.Draw(c, Pane[S, B]{Camera: s.Stage.Camera(arena), Frame: s.Server(), Server: true})
	c.Layer(arena)
	tag(c, arena, "Server", fmt.Sprintf("tick %d", s.Server().Tick), picture.Muted)
}

// tag writes a name and a detail in the top left of an arena.
func tag(c *gui.Canvas, arena picture.Rect, name, detail string, ink color.NRGBA) {
	if c.Bare {
		return
	}
	title := picture.NewLabel(name, arena.X+8, arena.Y+14, picture.Text).Strong()
	c.Backing(picture.Rect{X: arena.X + 4, Y: arena.Y + 4, W: title.Width() + 8, H: 20}, 1)
	c.Write(title)
	for _, l := range picture.NewLabel(detail, arena.X+8, arena.Y+31, ink).Small().Strong().Wrap(max(arena.W-130, arena.W/2), 14) {
		c.Backing(picture.Rect{X: arena.X + 4, Y: l.At.Y - 7, W: l.Width() + 8, H: 14}, 1)
		c.Write(l)
	}
}

// head draws the buttons for a client's mode and transport.
func (s *Screen[S, B, I]) head(c *gui.Canvas, row picture.Rect, seat experiment.Seat) {
	if row.H <= 0 {
		return
	}
	c.Layer(row)
	client := s.Settings().Clients[seat]
	transport := gui.Button{Text: "stream", On: client.Datagram}
	if client.Datagram {
		transport.Text = "datagrams"
	}
	keys := seat == s.seat && row.W > 480 // they are this client's
	if keys {
		transport.Key = "D"
	}
	if c.LastButton(&row, transport) {
		s.toggleDatagrams(seat)
	}
	var buttons []gui.Button
	for i, mode := range experiment.Modes {
		b := gui.Button{Text: mode.String(), On: mode == client.Mode, Tint: picture.Good}
		if row.W > 400 {
			b.Key = strconv.Itoa(i + 1)
		}
		if mode == rollback.Off {
			b.Tint = picture.Warn
		}
		buttons = append(buttons, b)
	}
	if i := c.Choice(&row, "mode", buttons); i >= 0 {
		s.setMode(seat, experiment.Modes[i])
	}
}

// differences words the settings in which a client is not as the other, or as usual.
func differences(own, other experiment.Client) string {
	var words []string
	say := func(so bool, text string) {
		if so {
			words = append(words, text)
		}
	}
	network := experiment.NetworkName(own.Net)
	if experiment.PresetIndex(own.Net) < 0 {
		network = experiment.NetworkWords(own.Net)
	}
	say(own.Net != other.Net, network)
	say(own.Buffer != other.Buffer, "buffer "+bufferWords(own.Buffer))
	if own.Mode == rollback.Predict {
		say(own.InputDelay > 0, fmt.Sprintf("input delay %d ms", own.InputDelay.Milliseconds()))
		say(own.NoReconcile, "no reconciling")
		say(own.NoEasing, "no easing")
		say(own.NoGuessing, "no guessing")
	}
	return strings.Join(words, ", ")
}

func (s *Screen[S, B, I]) drawClient(c *gui.Canvas, arena picture.Rect, seat experiment.Seat) {
	if arena.W < 1 || arena.H < 1 {
		return
	}
	c.Layer(arena)
	c.Fill(arena, picture.Background)
	probe, clients := s.Probe(seat), s.Settings().Clients
	own, camera := clients[seat], s.Stage.Camera(arena)
	if s.inspect != nil && s.inspect.seat == seat {
		s.drawInspection(c, camera)
		return
	}
	if trouble := absence(probe.Frame.Joined, probe.Err, own.Net); trouble != "" {
		text := picture.NewLabel(trouble, arena.Center().X, arena.Y+arena.H*0.45, picture.Muted).Aligned(picture.Center)
		c.Paragraph(text, arena.W-2*gui.Margin, 4)
		tag(c, arena, seat.String(), "", picture.Warn)
		return
	}
	s.Stage.Draw(c, Pane[S, B]{Camera: camera, Frame: probe.Frame, Seat: seat})
	c.Layer(arena)
	if drifts := own.Mode == rollback.Off || own.Mode == rollback.Predict && own.NoReconcile; drifts != s.ghosts {
		for _, b := range probe.Truth(probe.Frame.Bodies) {
			c.Pen(camera).Edge(b.Def.Shape, b.Pose, 1, picture.Fade(picture.Ghost, 0.6))
		}
	}
	if c.Covered(picture.Point{X: arena.Center().X, Y: arena.Y + 15}) {
		return // the game has a card of its own up there
	}
	c.Layer(arena)
	tag(c, arena, seat.String(), differences(own, clients[1-seat]), picture.Warn)
	if distance, age := probe.Error(); !c.Bare && len(probe.Frame.Bodies) > 0 {
		instrument.DrawError(c.Picture, arena, distance, age)
	}
}

// absence says why a client has no room to show, if it has none.
func absence(joined bool, err error, net simnet.Conditions) string {
	switch {
	case joined && err == nil:
		return ""
	case net.Loss == 1:
		return "Nothing arrives: this network loses every packet."
	case err != nil:
		return "Disconnected: " + err.Error() + ". Change a setting, or restart."
	}
	return "Connecting…"
}

// span returns how much of the past the timelines show. Both have the same scale.
func (s *Screen[S, B, I]) span() time.Duration {
	clients := s.Settings().Clients
	span := min(max(8*max(clients[0].Net.RTT, clients[1].Net.RTT), 1500*time.Millisecond), instrument.Memory)
	if s.Speed < 1 {
		return span / 2
	}
	return span
}

func (s *Screen[S, B, I]) drawInstrument(c *gui.Canvas, area picture.Rect, seat experiment.Seat) {
	if area.W < 1 || area.H < 1 {
		return
	}
	c.Layer(area)
	probe := s.Probe(seat)
	if s.panel == graphs {
		c.Add(picture.Panel(area, 8, picture.Background))
		probe.Scope.Draw(c.Picture, area, fmt.Sprintf("%v, at %.0f fps", seat, c.FPS))
		return
	}
	title := ""
	if area.W > c.Bounds.W*0.6 { // it is not under its own arena alone
		title = seat.String()
	}
	probe.Timeline.Draw(c.Picture, area, s.span(), title)
	if c.Hovers(area) || c.Clicked(area) {
		r, ok := probe.Timeline.RollbackAt(c.Pointer, area, s.span())
		if ok {
			c.Cursor = ebiten.CursorShapePointer
		}
		if ok && c.Clicked(area) {
			s.inspectAt(seat, r.At)
		}
	}
}

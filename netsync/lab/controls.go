package lab

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// tunings are the choices of whose settings the controls change.
var tunings = []struct {
	name  string
	seats []experiment.Seat
}{{"both", sides[:]}, {"left", sides[:1]}, {"right", sides[1:]}}

// tune changes the clients that the controls are for. A control changes its own setting
// and no other, so the two keep whatever else they differ in.
func (s *Screen[S, B, I]) tune(how func(*experiment.Client)) {
	s.change(func(to *experiment.Settings) {
		for _, seat := range tunings[s.tuned].seats {
			how(&to.Clients[seat])
		}
	})
}

func (s *Screen[S, B, I]) tunedClients() (clients []experiment.Client) {
	for _, seat := range tunings[s.tuned].seats {
		clients = append(clients, s.Settings().Clients[seat])
	}
	return clients
}

func (s *Screen[S, B, I]) nextNetwork() {
	net := s.networks.After(s.tunedClients()[0].Net)
	s.tune(func(c *experiment.Client) { c.Net = net })
}

// A choice is a button, and what it does.
type choice struct {
	gui.Button
	do func()
}

// choices lists the buttons in groups, which are kept together if there is room.
func (s *Screen[S, B, I]) choices() [][]choice {
	var whose, presets, switches []choice
	for i, t := range tunings {
		whose = append(whose, choice{gui.Button{Text: t.name, On: i == s.tuned, Tint: picture.Muted}, func() { s.tuned = i }})
	}
	// A button is amber if it is true of only one of the two.
	button := func(text string, so func(experiment.Client) bool) (b gui.Button, all bool) {
		clients := s.tunedClients()
		first, last := so(clients[0]), so(clients[len(clients)-1])
		if b = (gui.Button{Text: text, On: first || last}); first != last {
			b.Tint = picture.Warn
		}
		return b, first && last
	}
	for _, preset := range simnet.Presets() {
		b, _ := button(preset.String(), func(c experiment.Client) bool { return c.Net == preset.Conditions() })
		presets = append(presets, choice{b, func() { s.tune(func(c *experiment.Client) { c.Net = preset.Conditions() }) }})
	}
	for _, part := range []struct {
		name string
		off  func(*experiment.Client) *bool
	}{
		{"reconcile", func(c *experiment.Client) *bool { return &c.NoReconcile }},
		{"ease", func(c *experiment.Client) *bool { return &c.NoEasing }},
		{"guess", func(c *experiment.Client) *bool { return &c.NoGuessing }},
	} {
		b, on := button(part.name, func(c experiment.Client) bool { return !*part.off(&c) })
		switches = append(switches, choice{b, func() { s.tune(func(c *experiment.Client) { *part.off(c) = on }) }})
	}
	players := []choice{
		{gui.Button{Text: "rival", On: s.Settings().Rival}, func() { s.change(func(to *experiment.Settings) { to.Rival = !to.Rival }) }},
		{gui.Button{Text: "autoplay", On: s.Settings().Autoplay}, func() { s.change(func(to *experiment.Settings) { to.Autoplay = !to.Autoplay }) }},
	}
	if !s.HasBot() {
		players = nil
	}
	return [][]choice{whose, presets, switches, players}
}

// A dial is a slider for one of a client's settings.
type dial struct {
	name       string
	most, step float64
	get        func(experiment.Client) float64
	set        func(*experiment.Client, float64)
	words      func(experiment.Client) string
}

func delayDial(name string, most float64, field func(*experiment.Client) *time.Duration) dial {
	get := func(c experiment.Client) float64 { return field(&c).Seconds() * 1000 }
	return dial{
		name, most, 1, get,
		func(c *experiment.Client, ms float64) { *field(c) = time.Duration(ms) * time.Millisecond },
		func(c experiment.Client) string { return fmt.Sprintf("%.0f ms", get(c)) },
	}
}

var dials = []dial{
	delayDial("Round trip", 500, func(c *experiment.Client) *time.Duration { return &c.Net.RTT }),
	delayDial("Jitter", 100, func(c *experiment.Client) *time.Duration { return &c.Net.Jitter }),
	{
		"Loss", 20, 0.1,
		func(c experiment.Client) float64 { return c.Net.Loss * 100 },
		func(c *experiment.Client, percent float64) { c.Net.Loss = math.Round(percent*10) / 1000 },
		func(c experiment.Client) string { return fmt.Sprintf("%.3g%%", c.Net.Loss*100) },
	},
	{
		// Its first stretch is the automatic buffer, and the rest starts from none.
		"Buffer", 303, 1,
		func(c experiment.Client) float64 { return 3*float64(min(c.Buffer, 1)) + c.Buffer.Seconds()*1000 },
		func(c *experiment.Client, ms float64) {
			if c.Buffer = 0; ms >= 1 {
				c.Buffer = max(time.Duration(ms-3)*time.Millisecond, experiment.NoBuffer)
			}
		},
		func(c experiment.Client) string { return bufferWords(c.Buffer) },
	},
	delayDial("Input delay", 400, func(c *experiment.Client) *time.Duration { return &c.InputDelay }),
}

func bufferWords(buffer time.Duration) string {
	if buffer == 0 {
		return "auto"
	}
	return fmt.Sprintf("%d ms", buffer.Milliseconds())
}

// controls draws the buttons, and under them the sliders.
func (s *Screen[S, B, I]) controls(c *gui.Canvas, area picture.Rect) {
	const groupGap = 10
	if area.W < 1 || area.H < 1 {
		return
	}
	c.Layer(area.Inset(-gap))
	var rows [][][]choice
	free := 0.0
	for _, group := range s.choices() {
		width := 0.0
		for _, b := range group {
			width += c.Width(b.Button) + 4
		}
		if width > free {
			rows, free = append(rows, nil), area.W+4
		}
		rows[len(rows)-1], free = append(rows[len(rows)-1], group), free-width-groupGap
	}
	across := min(max(int(area.W/135), 2), len(dials))
	down := (len(dials) + across - 1) / across
	unit := min(area.H/(float64(len(rows))+1.3*float64(down)), 44)
	for _, groups := range rows {
		row := area.CutTop(unit).Pad(0, 2)
		for _, group := range groups {
			for _, b := range group {
				if c.NextButton(&row, b.Button) {
					b.do()
				}
			}
			row.CutLeft(groupGap)
		}
	}
	w, h := (area.W+2*gap)/float64(across), 1.3*unit
	for i, d := range dials {
		s.dial(c, picture.Rect{X: area.X + w*float64(i%across), Y: area.Y + h*float64(i/across), W: w - 2*gap, H: h}, d)
	}
}

// dial draws a slider under its name and value, with a mark for the right client if that
// differs. Its scale is stretched at the low end, where the interesting values are.
func (s *Screen[S, B, I]) dial(c *gui.Canvas, cell picture.Rect, d dial) {
	clients := s.tunedClients()
	first, last := clients[0], clients[len(clients)-1]
	track := picture.Rect{X: cell.X, Y: cell.Y + 8, W: cell.W, H: cell.H}
	value := picture.NewLabel(d.words(first), cell.X+cell.W, track.Center().Y-17, picture.Text).Strong().Aligned(picture.Right)
	value.Size--
	if d.get(first) != d.get(last) {
		value.Text, value.Color = strings.TrimSuffix(value.Text, " ms")+" | "+d.words(last), picture.Warn
		x := track.X + gui.SliderKnob + (track.W-2*gui.SliderKnob)*min(math.Sqrt(d.get(last)/d.most), 1)
		defer c.Add(picture.Disc(picture.Point{X: x, Y: track.Center().Y}, gui.SliderKnob-1, picture.Warn))
	}
	name := picture.NewLabel(d.name, cell.X, value.At.Y, picture.Muted)
	name.Size--
	c.Write(name.Fit(cell.W - value.Width() - 2))
	c.Write(value)
	if share, moved := c.Slider(track, math.Sqrt(d.get(first)/d.most)); moved {
		s.tune(func(client *experiment.Client) { d.set(client, math.Round(share*share*d.most/d.step)*d.step) })
	}
}

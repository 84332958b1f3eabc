package lab

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/instrument"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// The parts of a rollback.
const (
	guessed = iota
	corrected
	replayed
	eased
	parts
)

// An inspection is a rollback that is being stepped through.
type inspection[S any, B comparable] struct {
	*experiment.Episode[S, B]
	seat    experiment.Seat
	part    int
	film    time.Duration // how far the part has played
	stepped bool          // it moves only when asked
}

// toggleInspection pauses on the recent rollback that moved a body furthest.
func (s *Screen[S, B, I]) toggleInspection() {
	if s.inspect != nil {
		s.resume()
		return
	}
	for _, seat := range [...]experiment.Seat{s.seat, 1 - s.seat} {
		var best *experiment.Episode[S, B]
		for _, e := range s.Probe(seat).Episodes() {
			if s.Probe(seat).Timeline.Now().At.Sub(e.At) < s.span()*3/4 && (best == nil || e.Moved >= best.Moved) {
				best = e
			}
		}
		if best != nil {
			s.inspectAt(seat, best.At)
			return
		}
	}
	s.Toast = gui.Say("There has been no rollback just now. One needs a client in predict, and a rival to be wrong about.")
}

func (s *Screen[S, B, I]) inspectAt(seat experiment.Seat, at time.Time) {
	probe := s.Probe(seat)
	i := slices.IndexFunc(probe.Episodes(), func(e *experiment.Episode[S, B]) bool { return e.At.Equal(at) })
	if i < 0 {
		return
	}
	s.closeInspection()
	s.inspect = &inspection[S, B]{Episode: probe.Episodes()[i], seat: seat}
	probe.Timeline.Selected, s.Paused, s.panel = at, true, timelines
	// The last part shows what came next, so that has to have happened.
	s.Run(max(experiment.Aftermath-probe.Timeline.Now().At.Sub(at), 0))
}

func (s *Screen[S, B, I]) closeInspection() {
	if s.inspect != nil {
		s.Probe(s.inspect.seat).Timeline.Selected, s.inspect = time.Time{}, nil
	}
}

func (s *Screen[S, B, I]) resume() {
	s.closeInspection()
	s.Paused = false
}

func (s *Screen[S, B, I]) turnTo(part int) {
	if s.inspect.part, s.inspect.film, s.inspect.stepped = part, 0, false; part == parts {
		s.resume()
	}
}

// filmFrame is how long each picture of a replay or of an easing is on show.
const filmFrame = 70 * time.Millisecond

// stepOn runs one tick, or shows the next picture of a rollback.
func (s *Screen[S, B, I]) stepOn() {
	switch in := s.inspect; {
	case in == nil:
		s.Step()
	case in.part < replayed:
		s.turnTo(in.part + 1)
		in.stepped = true
	default:
		film, at := in.pictures()
		if in.film, in.stepped = time.Duration(at+1)*filmFrame, true; at == len(film)-1 {
			s.turnTo(in.part + 1)
			in.stepped = true
		}
	}
}

// pictures returns those of the present part, and which is on show. They rest on the
// last for a while, and then start again.
func (in *inspection[S, B]) pictures() (film [][]rollback.Shown[B], at int) {
	const rest = 20
	film = [parts][][]rollback.Shown[B]{{in.Before}, {in.Truth}, append(slices.Clip(in.Replay), in.After), in.Eased}[in.part]
	return film, min(int(in.film/filmFrame)%(len(film)+rest), len(film)-1)
}

// explain puts the words for the present part in the caption's place.
func (s *Screen[S, B, I]) explain(c *gui.Canvas, area picture.Rect) {
	in := s.inspect
	if !in.stepped {
		in.film += c.Elapsed
	}
	film, at := in.pictures()
	words := card{ink: instrument.RollbackInk}
	switch in.part {
	case guessed:
		words.title = "What was guessed"
		words.text = fmt.Sprintf("This is what the %s client had predicted for tick %d. It had its own inputs up to there, but for the last %d ticks it could only guess at the others'.",
			strings.ToLower(in.seat.String()), in.To, in.Depth)
	case corrected:
		words.title = "What was true"
		words.text = fmt.Sprintf("Then the server's word came: %s. So the client goes back to tick %d, the newest that is confirmed. The outline is what it had guessed for that tick.", in.Cause, in.From)
		words.result = in.Detail
	case replayed:
		words.title = "The replay"
		words.text = fmt.Sprintf("Unseen, it simulates those %d ticks again, with its own inputs and a better guess. The outline is the old prediction, %.1f px from the new.", in.Depth, in.Moved)
		words.result = fmt.Sprintf("Step %d of %d", at+1, len(film))
	case eased:
		words.title = "The correction"
		words.text = "This is what was then drawn, slowed down. It starts from the old prediction and glides to the new, so that nothing jumps. The outline is where the server had it."
		if s.Settings().Clients[in.seat].NoEasing {
			words.text = "This is what was then drawn, slowed down. With no easing it has jumped to the new prediction at once. The outline is where the server had it."
		}
		words.result = fmt.Sprintf("%d ms later", (experiment.Aftermath * time.Duration(at) / time.Duration(max(len(film)-1, 1))).Milliseconds())
	}
	words.title = fmt.Sprintf("%d/%d  %s", in.part+1, parts, words.title)
	words.buttons = []choice{{gui.Button{Key: "Enter", Text: "next", On: true, Tint: instrument.RollbackInk}, s.next}}
	if in.part == eased {
		words.buttons[0].Text = "play on"
	}
	if in.part > guessed {
		words.buttons = append(words.buttons, choice{gui.Button{Text: "back"}, func() { s.turnTo(in.part - 1) }})
	}
	words.draw(c, area)
}

// drawInspection draws the present part, close up on the body that was furthest out.
func (s *Screen[S, B, I]) drawInspection(c *gui.Canvas, camera picture.Camera) {
	in := s.inspect
	film, at := in.pictures()
	frame, other := in.Frame, rollback.Frame[S, B]{}
	frame.Bodies = film[at]
	switch in.part {
	case corrected:
		other.Bodies = in.Guess
	case replayed:
		other.Bodies = in.Before
	case eased:
		other.Bodies = s.Probe(in.seat).Truth(frame.Bodies)
	}

	var path []physics.Vec // of that body, through every part
	for _, bodies := range slices.Concat(in.Replay, [][]rollback.Shown[B]{in.After, in.Before}, in.Eased) {
		if b := (&rollback.Frame[S, B]{Bodies: bodies}).Body(in.Body); b != nil {
			path = append(path, b.Pose.Pos())
		}
	}
	camera = closeUp(camera, path)
	s.Stage.Draw(c, Pane[S, B]{Camera: camera, Frame: &frame, Seat: in.seat, Past: true})
	c.Layer(camera.Area)
	for _, b := range other.Bodies {
		if drawn := frame.Body(b.ID); b.ID == in.Body || drawn != nil && drawn.Pose.Pos().Sub(b.Pose.Pos()).Len() > 1 {
			c.Pen(camera).Edge(b.Def.Shape, b.Pose, 2, picture.Ghost)
		}
	}
	if in.part == replayed {
		for _, place := range path[:min(at+1, len(path))] {
			c.Add(picture.Disc(camera.ToScreen(place), 2.5, instrument.RollbackInk))
		}
	}
	if b := frame.Body(in.Body); b != nil {
		c.Pen(camera).Edge(b.Def.Shape, b.Pose, 3, instrument.RollbackInk)
	}
	c.Add(picture.Panel(camera.Area, 0, picture.Text).Outline(2, instrument.RollbackInk))
	detail := ""
	if len(frame.Bodies) > 0 {
		detail = fmt.Sprintf("tick %.0f", frame.Bodies[0].At)
	}
	tag(c, camera.Area, in.seat.String()+": a rollback", detail, instrument.RollbackInk)
}

// closeUp returns the camera zoomed in on some places, by at most three times.
func closeUp(c picture.Camera, places []physics.Vec) picture.Camera {
	if len(places) == 0 {
		return c
	}
	low, high := places[0], places[0]
	for _, p := range places {
		low, high = physics.Vec{X: min(low.X, p.X), Y: min(low.Y, p.Y)}, physics.Vec{X: max(high.X, p.X), Y: max(high.Y, p.Y)}
	}
	size := high.Sub(low)
	c.Focus, c.Zoom = low.Add(size.Scale(0.5)), max(min(0.6*c.Area.W/size.X, 0.6*c.Area.H/size.Y, 3*c.Zoom), c.Zoom)
	return c
}

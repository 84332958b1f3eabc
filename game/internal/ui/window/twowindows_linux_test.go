package window_test

import (
	"bufio"
	"bytes"
	"fmt"
	"image"
	"image/color"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A seat is one window of "boxfall play", judged only by its pixels.
type seat struct {
	*desktop
	id     string
	pid    int
	bounds image.Rectangle
}

// play starts "boxfall play" on a laptop's screen, with an empty arena.
func play(t *testing.T) (parent *exec.Cmd, alice, bob seat) {
	t.Helper()
	d := newDesktop(t, 1366, 768)
	parent = d.command("boxfall", "--addr=127.0.0.1:0", "--net=wifi", "--scene=rain", "--spawn-rate=0", "--lifetime=0")
	parent.Stderr = os.Stderr
	out, err := parent.StdoutPipe()
	if err == nil {
		err = parent.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = parent.Wait() }) // the test's context has killed it by then
	if line, err := bufio.NewReader(out).ReadString('\n'); !strings.Contains(line, "127.0.0.1:") {
		t.Fatalf("it printed %q, and then: %v", line, err)
	}
	return parent, d.seat("Alice"), d.seat("Bob")
}

func (d *desktop) seat(name string) seat {
	s := seat{desktop: d}
	d.await(name+" has joined", func() bool {
		s.id = d.do("search --onlyvisible --name ^Boxfall.*%s", name)
		var x, y, w, h int
		_, err := fmt.Sscanf(d.do("getwindowgeometry --shell %s", s.id), "WINDOW="+s.id+"\nX=%d\nY=%d\nWIDTH=%d\nHEIGHT=%d", &x, &y, &w, &h)
		s.bounds = image.Rect(x, y, x+w, y+h)
		return err == nil && len(s.patches(d.screen(), picture.Steel)) > 0 // the spout
	})
	var err error
	if s.pid, err = strconv.Atoi(d.do("getwindowpid %s", s.id)); err != nil {
		d.tb.Fatal(err)
	}
	return s
}

// patches returns the middle of every solid square of one of the inks in the
// arena. Hands and text are too thin to count.
func (s seat) patches(shot *image.NRGBA, inks ...color.NRGBA) (found []image.Point) {
	const reach, header, footer = 3, 90, 45
	for y := header; y < s.bounds.Dy()-footer; y++ {
		for x := reach; x < s.bounds.Dx()-reach; x++ {
			at := func(dx, dy int) color.NRGBA { return shot.NRGBAAt(s.bounds.Min.X+x+dx, s.bounds.Min.Y+y+dy) }
			c := at(0, 0)
			if slices.Contains(inks, c) && at(-reach, -reach) == c && at(reach, -reach) == c && at(-reach, reach) == c && at(reach, reach) == c {
				found = append(found, image.Pt(x, y))
			}
		}
	}
	return found
}

// boxes returns points that are inside boxes, in the given rows of the window.
func (s seat) boxes(shot *image.NRGBA, top, bottom int) []image.Point {
	return slices.DeleteFunc(s.patches(shot, picture.Vivid[:]...), func(p image.Point) bool { return p.Y < top || p.Y > bottom })
}

// disagreement counts the points that are inside a box in one window and empty
// in the other, on the floor.
func disagreement(a, b seat) (n int) {
	shot := a.screen()
	for _, p := range a.boxes(shot, a.bounds.Dy()*2/3, a.bounds.Dy()) {
		if p = p.Add(b.bounds.Min); shot.NRGBAAt(p.X, p.Y) == picture.Background {
			n++
		}
	}
	return n
}

func (s seat) ended() bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.pid))
	return err != nil || bytes.Contains(stat, []byte(") Z ")) // dead, and not yet reaped
}

// settled waits until measure gives the same answer several times running, and
// that answer is good.
func settled[T comparable](d *desktop, what string, measure func() T, good func(T) bool) T {
	d.tb.Helper()
	var last T
	same := 0
	d.await(what, func() bool {
		now := measure()
		if same++; now != last {
			last, same = now, 0
		}
		return same >= 5 && good(now)
	})
	return last
}

func TestTwoWindows(t *testing.T) {
	parent, alice, bob := play(t)
	d, floor := alice.desktop, alice.bounds.Dy()-75
	if laptop := image.Rect(0, 0, 1366, 768); !alice.bounds.In(laptop) || !bob.bounds.In(laptop) || alice.bounds.Max.X > bob.bounds.Min.X {
		t.Errorf("the windows at %v and %v are not side by side on the screen", alice.bounds, bob.bounds)
	}
	if stray := bob.boxes(d.screen(), floor, floor+30); len(stray) > 0 {
		t.Fatalf("there are boxes before any was spawned, at %v", stray)
	}

	landed := func() bool { return len(bob.boxes(d.screen(), floor, floor+30)) > 0 }
	d.do("windowfocus %[1]s mousemove --window %[1]s 150 200 sleep 0.5 click 3", alice.id)
	d.await("a box from one window lands in the other", landed)
	d.do("key c")
	d.await("the first window is the master, and clears it", func() bool { return !landed() })

	d.do("click 3")
	box := settled(d, "a second box lands", func() image.Point {
		if found := bob.boxes(d.screen(), floor, floor+30); len(found) > 0 {
			return found[len(found)/2]
		}
		return image.Point{}
	}, func(p image.Point) bool { return p != image.Point{} })

	// A slow window would see the press wherever the pointer had got to, so the
	// pointer stays until the grab shows.
	d.do("windowfocus %[1]s mousemove --window %[1]s %[2]d %[3]d", bob.id, box.X, box.Y)
	d.do("mousedown 1")
	d.await("Bob's tag in the other window grows, to say what he holds", func() bool {
		p := alice.bounds.Min.Add(box).Add(image.Pt(70, 9))
		return slices.Contains(picture.Vivid[:], d.screen().NRGBAAt(p.X, p.Y))
	})
	d.do("mousemove --window %s 200 200", bob.id)
	d.await("the box leaves the floor in the other window", func() bool { return len(alice.boxes(d.screen(), floor, floor+30)) == 0 })
	d.do("mouseup 1 mousemove --window %s 20 150 key s keydown w", bob.id)

	d.await("a pile has been poured", func() bool { return len(alice.boxes(d.screen(), floor-60, floor+30)) > 600 })
	d.do("keyup w")
	apart := func() int { return disagreement(alice, bob) }
	settled(d, "the piles come to rest apart, with sync off", apart, func(n int) bool { return n > 30 })
	d.do("key s")
	settled(d, "the piles agree, with sync on", apart, func(n int) bool { return n == 0 })

	interrupt(t, alice.pid)
	d.await("one window has closed", alice.ended)
	d.do("key c")
	d.await("the other plays on, as master, and clears the boxes", func() bool { return len(bob.boxes(d.screen(), floor, floor+30)) == 0 })
	interrupt(t, bob.pid)
	if err := parent.Wait(); err != nil {
		t.Errorf("after its last window, play ended with: %v", err)
	}
}

func TestNoWindowOutlivesPlay(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		t.Run(signal.String(), func(t *testing.T) {
			parent, alice, bob := play(t)
			if err := parent.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if err := parent.Wait(); err != nil && signal == os.Interrupt {
				t.Errorf("play ended with: %v", err)
			}
			alice.await("both windows have ended", func() bool { return alice.ended() && bob.ended() })
		})
	}
}

func TestNoDisplayPointsToWhatWorksWithout(t *testing.T) {
	for _, args := range [][]string{{"play", "--addr=127.0.0.1:0"}, {"host", "--addr=127.0.0.1:0"}, {"join"}, {"lab"}} {
		cmd := (&desktop{tb: t}).command("boxfall", args...)
		out, _ := cmd.CombinedOutput()
		if text := string(out); cmd.ProcessState.ExitCode() != 1 || strings.Count(text, "\n") != 1 || !strings.Contains(text, "no display") || !strings.Contains(text, "boxfall serve") {
			t.Errorf("%s: %v, after printing %q", args[0], cmd.ProcessState, text)
		}
	}
}

func interrupt(t *testing.T, pid int) {
	t.Helper()
	process, err := os.FindProcess(pid)
	if err == nil {
		err = process.Signal(os.Interrupt)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Package film turns pictures into files with no display: it paints them in
// software, and encodes them as a GIF, a PNG still, or a video through ffmpeg.
package film

import (
	"fmt"
	"image"
	"image/png"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/recording/film/flipbook"
)

// A Format is a kind of file. Its value is the file's extension.
type Format string

// The formats.
const (
	GIF  Format = "gif"
	PNG  Format = "png" // the last frame
	MP4  Format = "mp4"
	WebM Format = "webm"
)

// Set chooses the format of that name or extension, in any letter case.
func (f *Format) Set(name string) error {
	*f = Format(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "."))
	if *f != GIF && *f != PNG && !f.Video() {
		return fmt.Errorf("unknown format %q: choose from gif, png, mp4, webm", name)
	}
	return nil
}

// Video reports whether ffmpeg encodes the format.
func (f Format) Video() bool { return codecs[f] != nil }

// MaxFPS returns the highest frame rate that the format plays at true speed.
func (f Format) MaxFPS() int {
	if f == GIF {
		return flipbook.MaxFPS
	}
	return 120
}

// A Film is a number of files that show the same frames.
type Film struct {
	Size     image.Point
	FPS      int
	Length   time.Duration // zero is one frame
	Formats  []Format
	encoders []encoder
}

type encoder interface {
	// Add appends a frame, which it must not keep.
	Add(frame *image.RGBA, lasts time.Duration) error
	Close() error
}

// A Frame is when one is shown, and for how long.
type Frame struct{ At, Lasts time.Duration }

// Frames lists the frames that the formats need: only the last, for a still.
func (f *Film) Frames() []Frame {
	// A GIF counts in hundredths of a second. Its frames fall on those, so that
	// each shows the very moment at which it is seen.
	unit, shortest := time.Nanosecond, time.Second/flipbook.MaxFPS
	if slices.Contains(f.Formats, GIF) {
		unit = 10 * time.Millisecond
	}
	at := func(i int) time.Duration {
		return min(time.Duration(i)*time.Second/time.Duration(f.FPS), f.Length).Round(unit)
	}
	var frames []Frame
	for i := 0; i == 0 || at(i) < at(i+1); i++ {
		frames = append(frames, Frame{at(i), max(at(i+1)-at(i), shortest)})
	}
	if slices.Equal(f.Formats, []Format{PNG}) {
		return frames[len(frames)-1:]
	}
	return frames
}

// Start begins a file of each format. Close or Abandon must follow.
func (f *Film) Start(file func(Format) io.Writer) error {
	for _, format := range f.Formats {
		var e encoder
		var err error
		switch w := file(format); format {
		case GIF:
			e, err = flipbook.NewWriter(w, f.Size)
		case PNG:
			e = &still{w, image.NewRGBA(image.Rectangle{Max: f.Size})}
		case MP4, WebM:
			e, err = startVideo(w, format, f.Size, f.FPS)
		}
		if err != nil {
			return err
		}
		f.encoders = append(f.encoders, e)
	}
	return nil
}

// Add appends the picture for one of Frames.
func (f *Film) Add(picture *image.RGBA, frame Frame) error {
	for _, e := range f.encoders {
		if err := e.Add(picture, frame.Lasts); err != nil {
			return err
		}
	}
	return nil
}

// Close completes the files.
func (f *Film) Close() error {
	for _, e := range f.encoders {
		if err := e.Close(); err != nil {
			return err
		}
	}
	return nil
}

// Abandon ends any program that is still encoding. It does nothing after Close.
func (f *Film) Abandon() {
	for _, e := range f.encoders {
		if v, ok := e.(*video); ok {
			v.end()
		}
	}
}

type still struct {
	w    io.Writer
	last *image.RGBA
}

func (s *still) Add(frame *image.RGBA, _ time.Duration) error {
	copy(s.last.Pix, frame.Pix)
	return nil
}

func (s *still) Close() error { return png.Encode(s.w, s.last) }

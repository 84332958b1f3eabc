// Package film turns pictures into files with no display: it paints them in
// software, and encodes them as a GIF, a PNG still, or a video through ffmpeg.
package film

import (
	"cmp"
	"fmt"
	"image"
	"image/png"
	"io"
	"slices"
	"strings"
	"time"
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
		return maxGIFRate
	}
	return 120
}

// A Frame is when one is shown, and for how long.
type Frame struct{ At, Lasts time.Duration }

// Frames lists those that the formats need for a length of time: only the last, for a still.
func Frames(length time.Duration, fps int, formats ...Format) []Frame {
	// A GIF's frames fall on its own clock, so that each shows the very moment at which it is seen.
	unit := time.Nanosecond
	if slices.Contains(formats, GIF) {
		unit = centisecond
	}
	at := func(i int) time.Duration {
		return min(time.Duration(i)*time.Second/time.Duration(fps), length).Round(unit)
	}
	var frames []Frame
	for i := 0; i == 0 || at(i) < at(i+1); i++ {
		frames = append(frames, Frame{at(i), at(i+1) - at(i)})
	}
	if slices.Equal(formats, []Format{PNG}) {
		return frames[len(frames)-1:]
	}
	return frames
}

// A Film is a canvas, and the files that its frames go to. Close or Abandon ends it.
type Film struct {
	*Canvas
	encoders []encoder
}

type encoder interface {
	add(frame *image.RGBA, lasts time.Duration) error
	close(last *image.RGBA) error
}

// Start begins a file of the film's frames.
func (f *Film) Start(w io.Writer, format Format, fps int) (err error) {
	var e encoder
	switch size := f.Image.Rect.Size(); format {
	case GIF:
		e, err = startGIF(w, size)
	case PNG:
		e = still{w}
	case MP4, WebM:
		e, err = startVideo(w, format, size, fps)
	}
	if err == nil {
		f.encoders = append(f.encoders, e)
	}
	return err
}

// Add appends what the canvas shows, as one of [Frames].
func (f *Film) Add(frame Frame) (err error) {
	for _, e := range f.encoders {
		err = cmp.Or(err, e.add(f.Image, frame.Lasts))
	}
	return err
}

// Close completes the files.
func (f *Film) Close() (err error) {
	for _, e := range f.encoders {
		err = cmp.Or(err, e.close(f.Image))
	}
	return err
}

// Abandon ends any program that is still encoding. It does nothing after Close.
func (f *Film) Abandon() {
	for _, e := range f.encoders {
		if v, ok := e.(*video); ok {
			v.end()
		}
	}
}

type still struct{ io.Writer }

func (still) add(*image.RGBA, time.Duration) error { return nil }
func (s still) close(last *image.RGBA) error       { return png.Encode(s, last) }

//go:build !js

package film

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var orange = color.RGBA{0xff, 0x8a, 0x4c, 0xff}

// shoot films a second of one colour, at a size that a video has to make even.
func shoot(format Format, w io.Writer) error {
	f := Film{Canvas: NewCanvas(image.Pt(65, 49))}
	defer f.Abandon()
	err := f.Start(w, format, 30)
	draw.Draw(f.Image, f.Image.Rect, image.NewUniform(orange), image.Point{}, draw.Src)
	for _, frame := range Frames(time.Second, 30, format) {
		if err == nil {
			err = f.Add(frame)
		}
	}
	if err != nil {
		return err
	}
	return f.Close()
}

func TestAVideoDecodesToEveryFrameInItsColour(t *testing.T) {
	if err := MP4.Check(); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	for _, format := range []Format{MP4, WebM} {
		var file bytes.Buffer
		if err := shoot(format, &file); err != nil {
			t.Fatal(err)
		}
		decode := exec.Command("ffmpeg", "-i", "-", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
		decode.Stdin = &file
		pixels, err := decode.Output()
		if err != nil || len(pixels) != 30*64*48*3 {
			t.Fatalf("%s: %d bytes, %v", format, len(pixels), err)
		}
		for i, want := range []uint8{orange.R, orange.G, orange.B} {
			if miss := int(pixels[i]) - int(want); miss < -4 || miss > 4 {
				t.Errorf("%s: the colour came back as %v", format, pixels[:3])
			}
		}
	}
}

func TestAMissingOrFailingFFmpegIsNamedAndLeavesNothing(t *testing.T) {
	programs, scratch := t.TempDir(), t.TempDir()
	t.Setenv("PATH", programs)
	t.Setenv("TMPDIR", scratch)
	if err := shoot(MP4, io.Discard); err == nil || !strings.Contains(err.Error(), "mp4 needs the program ffmpeg") {
		t.Errorf("with none: %v", err)
	}
	if err := shoot(PNG, io.Discard); err != nil {
		t.Errorf("a still: %v", err)
	}

	if _, err := os.Stat("/bin/sh"); err != nil {
		return
	}
	for want, script := range map[string]string{"Unknown encoder": "echo Unknown encoder >&2; exit 1", "empty file": "/bin/cat >/dev/null"} {
		if err := os.WriteFile(filepath.Join(programs, "ffmpeg"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
		err := shoot(WebM, io.Discard)
		if left, _ := os.ReadDir(scratch); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("with one that fails: %v, and it left %v", err, left)
		}
	}
}

package film

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// codecs has ffmpeg's options for each video format. They are those that slide
// programs and browsers all play.
var codecs = map[Format][]string{
	MP4:  {"-c:v", "libx264", "-crf", "18", "-preset", "fast", "-movflags", "+faststart"},
	WebM: {"-c:v", "libvpx-vp9", "-crf", "28", "-b:v", "0", "-deadline", "realtime", "-cpu-used", "5"},
}

// Check says why this machine cannot write the format, if it cannot.
func (f Format) Check() error {
	if _, err := exec.LookPath("ffmpeg"); f.Video() && err != nil {
		return fmt.Errorf("%s needs the program ffmpeg, which is not installed or not on the PATH; gif and png need nothing", f)
	}
	return nil
}

// A video is a running ffmpeg. That writes to a file of its own, since it goes
// back to fill in the header.
type video struct {
	format  Format
	w       io.Writer
	scratch *os.File
	ffmpeg  *exec.Cmd
	frames  io.WriteCloser
	log     bytes.Buffer
}

func startVideo(w io.Writer, format Format, size image.Point, fps int) (v *video, err error) {
	if err := format.Check(); err != nil {
		return nil, err
	}
	v = &video{format: format, w: w}
	if v.scratch, err = os.CreateTemp("", "boxfall-video-*"); err != nil {
		return nil, err
	}
	v.ffmpeg = exec.Command("ffmpeg", slices.Concat([]string{
		"-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgba",
		"-video_size", fmt.Sprintf("%dx%d", size.X, size.Y), "-framerate", strconv.Itoa(fps), "-i", "-",
		// 4:2:0 needs even sides, and players shift the colours unless told the matrix.
		"-vf", "crop=trunc(iw/2)*2:trunc(ih/2)*2:0:0,scale=out_color_matrix=bt709,format=yuv420p",
		"-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1",
	}, codecs[format], []string{"-fflags", "+bitexact", "-f", string(format), "-y", "file:" + v.scratch.Name()})...)
	v.ffmpeg.Stderr = &v.log
	if v.frames, err = v.ffmpeg.StdinPipe(); err == nil {
		err = v.ffmpeg.Start()
	}
	if err != nil {
		v.end()
		return nil, v.blame(err)
	}
	return v, nil
}

func (v *video) add(frame *image.RGBA, _ time.Duration) error {
	if _, err := v.frames.Write(frame.Pix); err != nil {
		return cmp.Or(v.close(frame), err) // ffmpeg's own words say more than a broken pipe
	}
	return nil
}

func (v *video) close(*image.RGBA) error {
	defer v.end()
	_ = v.frames.Close()
	if err := v.ffmpeg.Wait(); err != nil {
		return v.blame(err)
	}
	size, err := io.Copy(v.w, v.scratch)
	if err == nil && size == 0 {
		return v.blame(errors.New("it left an empty file"))
	}
	return err
}

// end stops ffmpeg if it is running, and removes its file.
func (v *video) end() {
	if v.ffmpeg.Process != nil && v.ffmpeg.Process.Kill() == nil {
		_ = v.ffmpeg.Wait()
	}
	_, _ = v.scratch.Close(), os.Remove(v.scratch.Name())
}

func (v *video) blame(err error) error {
	cause, _, _ := strings.Cut(strings.TrimSpace(v.log.String()), "\n")
	return fmt.Errorf("ffmpeg could not write %s: %s", v.format, cmp.Or(cause, err.Error()))
}

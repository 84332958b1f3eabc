package record

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/record/flipbook"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// The bounds of Options.
const (
	minDuration = 100 * time.Millisecond
	maxDuration = 2 * time.Minute
	maxWarmUp   = time.Hour // of Start, when it has to be simulated
)

var minSize, maxSize = image.Pt(400, 240), image.Pt(2560, 1600)

// Options say what to record. Start from DefaultOptions.
type Options struct {
	// Settings are the game to play. Its seed is also the network's.
	Settings rules.Settings
	// From, if set, is played in place of the scene.
	From *replay.File

	Network simnet.Conditions
	Modes   []player.Mode // from worst to best, none twice
	Sweep   bool          // also measure the modes over many other networks

	Start, Duration time.Duration // the part of the game to show
	Size            image.Point   // of each GIF
	FPS             int

	// Command is shown as the way to make the recording again.
	Command string
	// Progress, if set, is told the fraction done, by one goroutine at a time.
	Progress func(fraction float64)

	hands *hands // nil if nobody plays
}

// DefaultOptions returns the options of `boxfall record`.
func DefaultOptions() Options {
	return Options{
		Settings: rules.DefaultSettings(rules.Pour),
		Network:  simnet.WiFi.Conditions(),
		Modes:    slices.SortedFunc(slices.Values(player.Modes()), player.Mode.Compare),
		Duration: 10 * time.Second,
		Size:     image.Pt(960, 600),
		FPS:      25,
	}
}

// Validate returns an error that names the first option that is wrong, by its
// flag.
func (o *Options) Validate() error {
	switch {
	case o.Start < 0:
		return fmt.Errorf("--start must not be negative, and is %v", o.Start)
	case o.From == nil && o.Start > maxWarmUp:
		return fmt.Errorf("--start must be at most %s, and is %s", brief(maxWarmUp), brief(o.Start))
	case o.From != nil && o.Start+minDuration > o.From.Length():
		return fmt.Errorf("there is too little to record from %s on: the replay is %s long", brief(o.Start), brief(o.From.Length()))
	case o.Duration < minDuration:
		return fmt.Errorf("--duration must be at least %v, and is %v", minDuration, o.Duration)
	case o.Duration > maxDuration:
		return fmt.Errorf("a GIF of %s is too long to be of use, and the limit is %s: pick a part with --start and --duration, such as --start 1m --duration 20s",
			brief(o.Duration), brief(maxDuration))
	case o.FPS < 1 || o.FPS > flipbook.MaxFPS:
		return fmt.Errorf("--fps must be from 1 to %d, above which a GIF does not play at true speed, and is %d", flipbook.MaxFPS, o.FPS)
	case !o.Size.In(image.Rectangle{Min: minSize, Max: maxSize.Add(image.Pt(1, 1))}):
		return fmt.Errorf("--size must be from %dx%d to %dx%d, and is %dx%d", minSize.X, minSize.Y, maxSize.X, maxSize.Y, o.Size.X, o.Size.Y)
	case len(o.Modes) == 0:
		return errors.New("--modes needs at least one mode")
	}
	return errors.Join(o.Settings.Validate(), o.Network.Validate())
}

func (o *Options) ticks() rules.Tick { return rules.Ticks(o.Duration) }

// subject names what is played.
func (o *Options) subject() string {
	if o.From != nil {
		return "replay"
	}
	return o.Settings.Scene.String()
}

// presetName returns the name of the preset with those conditions, or "custom".
func presetName(c simnet.Conditions) string {
	presets := simnet.Presets()
	if i := slices.IndexFunc(presets, func(p simnet.Preset) bool { return p.Conditions() == c }); i >= 0 {
		return presets[i].String()
	}
	return "custom"
}

// describe spells conditions out for a caption.
func describe(c simnet.Conditions) string {
	return fmt.Sprintf("%s network: %g ms round trip, %g ms jitter, %.3g%% loss", presetName(c), milliseconds(c.RTT), milliseconds(c.Jitter), 100*c.Loss)
}

func milliseconds(d time.Duration) float64 { return round(float64(d)/float64(time.Millisecond), 2) }

// brief is a duration as a person would type it: 2m, not 2m0s.
func brief(d time.Duration) string {
	return strings.Replace(strings.Replace(d.Round(time.Millisecond).String(), "m0s", "m", 1), "h0m", "h", 1)
}

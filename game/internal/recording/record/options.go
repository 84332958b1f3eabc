package record

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// The bounds of Options.
const (
	minDuration = time.Second / rules.TickRate
	maxDuration = 2 * time.Minute
	maxWarmUp   = time.Hour // of Start, when it has to be simulated
)

var minSize, defaultSize, maxSize = image.Pt(400, 240), image.Pt(960, 600), image.Pt(2560, 1600)

// Options say what to record. Start from DefaultOptions.
type Options struct {
	// Settings are the game to play. Its seed is also the network's.
	Settings rules.Settings
	// From, if set, is played in place of the scene.
	From *replay.File

	Networks []replay.Network // one, or two to compare
	Modes    []replay.Source  // from worst to best, none twice
	Sweep    bool             // also measure the modes over many other networks

	Start, Duration time.Duration // the part of the game to show
	Size            image.Point   // of each picture
	Timeline        bool          // under each client, which adds to the height
	FPS             int
	Formats         []film.Format // none twice

	// Command is shown as the way to make the recording again.
	Command string
	// Progress, if set, is told the fraction done, by one goroutine at a time.
	Progress func(fraction float64)

	// maxEmbedded is the size in bytes up to which a page holds its pictures, so
	// that it can be mailed as one file. Beyond it they are linked.
	maxEmbedded int64
}

// DefaultOptions returns the options of `boxfall record`.
func DefaultOptions() Options {
	var modes []replay.Source
	for _, mode := range slices.SortedFunc(slices.Values(player.Modes()), player.Mode.Compare) {
		modes = append(modes, replay.Source(mode))
	}
	return Options{
		Settings: rules.DefaultSettings(rules.Pour),
		Networks: []replay.Network{{Conditions: simnet.WiFi.Conditions()}},
		Modes:    modes,
		Duration: 10 * time.Second,
		Size:     defaultSize,
		FPS:      25,
		Formats:  []film.Format{film.GIF},

		maxEmbedded: 12 << 20,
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
		return fmt.Errorf("--duration must be at least one tick, %s, and is %v", brief(minDuration), o.Duration)
	case o.Duration > maxDuration:
		return fmt.Errorf("a picture of %s is too long to be of use, and the limit is %s: pick a part with --start and --duration, such as --start 1m --duration 20s",
			brief(o.Duration), brief(maxDuration))
	case !o.Size.In(image.Rectangle{Min: minSize, Max: maxSize.Add(image.Pt(1, 1))}):
		return fmt.Errorf("--size must be from %dx%d to %dx%d, and is %dx%d", minSize.X, minSize.Y, maxSize.X, maxSize.Y, o.Size.X, o.Size.Y)
	case len(o.Modes) == 0 || len(o.Formats) == 0:
		return errors.New("--modes and --format each need at least one")
	case o.From == nil && slices.Contains(o.Modes, replay.Recorded):
		return errors.New("the mode recorded needs a replay: --from FILE")
	case len(o.Networks) < 1 || len(o.Networks) > 2:
		return fmt.Errorf("a picture compares one network or two, not %d; --sweep measures them all", len(o.Networks))
	case len(o.Networks) > 1 && slices.Contains(o.Modes, replay.Recorded):
		return errors.New("the mode recorded has only the network that it was played on, so it does not go with two")
	}
	for _, f := range o.Formats {
		if o.FPS < 1 || o.FPS > f.MaxFPS() {
			return fmt.Errorf("--fps must be from 1 to %d, above which a %s does not play at true speed, and is %d", f.MaxFPS(), f, o.FPS)
		}
	}
	err := cmp.Or(o.Settings.Validate(), o.Networks[0].Validate(), o.Networks[len(o.Networks)-1].Validate())
	if err != nil || o.From != nil {
		return err
	}
	return world.CheckSpawnRate(o.Settings, o.Start+o.Duration)
}

func (o *Options) ticks() rules.Tick { return rules.Ticks(o.Duration) }

// scripted reports whether there are hands. Pour and rain have none, so that every
// mode's server plays the same game.
func (o *Options) scripted() bool {
	return o.From == nil && o.Settings.Scene != rules.Pour && o.Settings.Scene != rules.Rain
}

// subject names what is played.
func (o *Options) subject() string {
	if o.From != nil {
		return "replay"
	}
	return o.Settings.Room().Name()
}

// describe spells a network out for a caption.
func describe(n replay.Network) string { return n.Name() + " network: " + n.Describe() }

func milliseconds(d time.Duration) float64 { return round(float64(d)/float64(time.Millisecond), 2) }

// brief is a duration as a person would type it: 2m, not 2m0s.
func brief(d time.Duration) string {
	return strings.Replace(strings.Replace(d.Round(time.Millisecond).String(), "m0s", "m", 1), "h0m", "h", 1)
}

package cli

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/record"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

type recordFlags struct {
	flags                *pflag.FlagSet
	scene                *sceneFlags
	network              *networkFlags
	out, from, size      string
	modes, sync, formats string
	presets, transports  *listValue
	given                record.Options
}

func addRecordFlags(flags *pflag.FlagSet) *recordFlags {
	f := &recordFlags{flags: flags, given: record.DefaultOptions()}
	o := &f.given
	flags.StringVar(&f.out, "out", "", "the `folder` to write to, or a .gif, .png, .mp4 or .webm file for the first picture alone (required)")
	flags.StringVar(&f.from, "from", "", "a replay `file` to play in place of a scene; all of it, unless --duration is given")
	f.scene = addSceneFlags(flags, o.Settings.Scene)
	f.network = addNetworkFlags(flags, simnet.WiFi)
	f.presets = takeList(flags.Lookup("net"), "; two, such as wifi,awful, are compared; a player's replay has its own")
	f.transports = takeList(flags.Lookup("transport"), "; ws,udp compares them")
	flags.StringVar(&f.modes, "modes", player.ModeNames(","), "the `list` of sync modes to compare; with --from, also recorded")
	flags.StringVar(&f.sync, "sync", "", "compare only this `mode` with sync off: short for --modes off,MODE")
	flags.BoolVar(&o.Sweep, "sweep", false, "also measure the modes over every preset and over rising loss")
	flags.BoolVar(&o.Timeline, "timeline", false, "draw the lab's timeline under each client: packets, buffer and rollbacks")
	flags.DurationVar(&o.Start, "start", 0, "how far into the game to begin")
	flags.DurationVar(&o.Duration, "duration", o.Duration, "how much to record, up to 2m")
	flags.StringVar(&f.formats, "format", string(film.GIF), "the `list` of picture formats: gif, png (the last frame), and with ffmpeg mp4 and webm")
	flags.StringVar(&f.size, "size", fmt.Sprintf("%dx%d", o.Size.X, o.Size.Y), "each picture's `WIDTHxHEIGHT`, or only its width")
	flags.IntVar(&o.FPS, "fps", o.FPS, "`frames` a second, up to 50 for a GIF; videos alone have 60 by default")
	return f
}

// check refuses flags that do not go together, before any file is opened.
func (f *recordFlags) check() error {
	if f.out == "" {
		return usagef("record needs a folder to write to: --out DIR")
	}
	for _, name := range []string{"scene", "spawn-rate", "lifetime", "width"} {
		if f.flags.Changed("from") && f.flags.Changed(name) {
			return usagef("--%s does not go with --from: the replay has its own", name)
		}
	}
	if f.flags.Changed("sync") && f.flags.Changed("modes") {
		return usagef("give --sync or --modes, not both")
	}
	if _, single := f.singleFormat(); single && f.given.Sweep {
		return usagef("--sweep needs a folder for its report, and %s is the name of a picture", f.out)
	}
	return nil
}

// singleFormat returns the format of the file that --out names, if it is not a folder.
func (f *recordFlags) singleFormat() (film.Format, bool) {
	if info, err := os.Stat(f.out); err == nil && info.IsDir() {
		return "", false
	}
	return film.FormatOf(f.out)
}

func (f *recordFlags) options(from *replay.File) (o record.Options, err error) {
	o = f.given
	o.From, o.Command = from, f.command()
	if o.Settings, err = f.scene.settings(); err != nil {
		return o, err
	}
	if o.Networks, err = f.networks(from); err != nil {
		return o, err
	}
	if f.flags.Changed("sync") {
		f.modes = player.Off.String() + "," + f.sync
	}
	if o.Modes, err = parseList(f.modes, replay.ParseSource); err != nil {
		return o, err
	}
	slices.SortFunc(o.Modes, replay.Source.Compare)

	if o.Formats, err = parseList(f.formats, film.ParseFormat); err != nil {
		return o, err
	}
	format, single := f.singleFormat()
	if single && f.flags.Changed("format") && !slices.Equal(o.Formats, []film.Format{format}) {
		return o, usagef("%s is one %s file: name a folder in --out for --format %s", f.out, format, f.formats)
	} else if single {
		o.Formats = []film.Format{format}
	}
	if !f.flags.Changed("fps") && !slices.Contains(o.Formats, film.GIF) {
		o.FPS = 60
	}
	if !f.flags.Changed("duration") && format == film.PNG && f.flags.Changed("start") {
		o.Duration = rules.Duration(1) // a still of that very moment
	} else if from != nil && (!f.flags.Changed("duration") || o.Duration > from.Length()-o.Start) {
		o.Duration = (from.Length() - o.Start).Truncate(10 * time.Millisecond)
	}

	usual := o.Size
	width, height, both := strings.Cut(strings.ToLower(f.size), "x")
	o.Size.X, err = strconv.Atoi(width)
	if o.Size.Y = o.Size.X * usual.Y / usual.X; both && err == nil {
		o.Size.Y, err = strconv.Atoi(height)
	}
	if err != nil {
		return o, usagef("--size must be like 800x500 or 800, and is %q", f.size)
	}
	if err := o.Validate(); err != nil {
		return o, usageError{err}
	}
	return o, nil
}

// networks pairs the presets with the transports. One of either goes with both of the other.
func (f *recordFlags) networks(from *replay.File) ([]replay.Network, error) {
	conditions, err := parseList(f.presets.text, func(name string) (simnet.Conditions, error) {
		var preset simnet.Preset
		err := preset.Set(name)
		return preset.Conditions(), err
	})
	if err != nil {
		return nil, err
	}
	datagram, err := parseList(f.transports.text, func(name string) (bool, error) {
		var transport session.Transport
		err := transport.Set(name)
		return transport == session.UDP, err
	})
	if err != nil {
		return nil, err
	}
	if from != nil && !f.flags.Changed("net") {
		played := from.Network()
		if conditions[0] = played.Conditions; !f.flags.Changed("transport") {
			datagram[0] = played.Datagram
		}
	}
	networks := make([]replay.Network, max(len(conditions), len(datagram)))
	for i := range networks {
		networks[i].Datagram = datagram[i%len(datagram)]
		if networks[i].Conditions, err = f.network.amend(conditions[i%len(conditions)]); err != nil {
			return nil, err
		}
	}
	return networks, nil
}

// A listValue takes the place of a flag's value, which other commands take one of.
type listValue struct {
	pflag.Value
	text string
}

func takeList(flag *pflag.Flag, usage string) *listValue {
	list := &listValue{flag.Value, flag.DefValue}
	flag.Value, flag.Usage = list, flag.Usage+usage
	return list
}

func (l *listValue) String() string { return l.text }

func (l *listValue) Set(text string) error {
	l.text = text
	return nil
}

// parseList parses names between commas, and leaves out repeats.
func parseList[T comparable](text string, parse func(string) (T, error)) (list []T, err error) {
	for name := range strings.SplitSeq(strings.Trim(text, ", "), ",") {
		value, err := parse(name)
		if err != nil {
			return nil, usageError{err}
		}
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list, nil
}

// command returns a command line that makes the same recording. It leaves out
// the real folder, so that the files are the same wherever they are written.
func (f *recordFlags) command() string {
	always := []string{"seed"}
	if !f.flags.Changed("from") {
		always = append(always, "net", "scene", "duration")
	}
	words := []string{"boxfall record --out report"}
	f.flags.VisitAll(func(flag *pflag.Flag) {
		switch {
		case flag.Name == "out" || !flag.Changed && !slices.Contains(always, flag.Name):
		case flag.NoOptDefVal == "":
			words = append(words, "--"+flag.Name, shellWord(flag.Value.String()))
		case flag.Value.String() == flag.NoOptDefVal:
			words = append(words, "--"+flag.Name)
		}
	})
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w./,:+-]+$`)

func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/netsync/lab/typed"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Seat is one of the players.
type Seat int

// The seats. Left and Right are the clients on show, and both get your input.
const (
	Left Seat = iota
	Right
	Rival
)

func (s Seat) String() string { return [...]string{"Left", "Right", "Bob"}[s] }

// Settings are all that it takes to set an experiment up again.
type Settings struct {
	Seed     uint64
	Clients  [2]Client // by Seat
	Rival    bool      // a third player plays by itself, on the left client's network; in a game for two, Left does
	Autoplay bool      // your own input plays by itself
}

// Client is how one client syncs, and over what.
type Client struct {
	rollback.Tuning
	Net      simnet.Conditions
	Datagram bool // a lost packet is dropped, where a stream would wait for it
}

// The largest values of a client's tuning.
const (
	MaxBuffer     = 500 * time.Millisecond
	MaxInputDelay = 500 * time.Millisecond
)

// NoBuffer is the least Buffer, since zero asks for an automatic one.
const NoBuffer = time.Nanosecond

// Default returns smooth beside predict at a round trip of 100 ms, with a rival.
func Default() Settings {
	net := simnet.Mobile.Conditions()
	return Settings{Seed: 1, Rival: true, Autoplay: true, Clients: [2]Client{{Tuning: rollback.Tuning{Mode: rollback.Smooth}, Net: net}, {Net: net}}}
}

// Validate returns an error that names what is wrong with the settings.
func (s Settings) Validate() error {
	return cmp.Or(s.Clients[Left].validate(), s.Clients[Right].validate())
}

func (c Client) validate() error {
	switch {
	case !slices.Contains(Modes, c.Mode):
		return fmt.Errorf("there is no mode %d", c.Mode)
	case c.Buffer < 0 || c.Buffer > MaxBuffer:
		return fmt.Errorf("buffer %v is not between 0 and %v", c.Buffer, MaxBuffer)
	case c.InputDelay < 0 || c.InputDelay > MaxInputDelay:
		return fmt.Errorf("input delay %v is not between 0 and %v", c.InputDelay, MaxInputDelay)
	}
	return c.Net.Validate()
}

// Modes lists the modes in the order of their keys.
var Modes = []rollback.Mode{rollback.Off, rollback.Snap, rollback.Smooth, rollback.Predict, rollback.Lockstep}

// Rows is the [Table] of the settings. A client's mode resets its tuning, and the
// left one's the rival and autoplay too.
func Rows(s *Settings) []Setting {
	left, right := &s.Clients[Left], &s.Clients[Right]
	seed := Value("seed", "the `number` from which everything random follows", &s.Seed, typed.Whole[uint64])
	seed.Detail = false
	rows := []Setting{
		seed,
		mode("sync", "left", left, func() { s.Rival, s.Autoplay = false, false }),
		mode("against", "right", right, func() {}),
	}
	// A plain name sets both clients, and reads as the left one's.
	both, own := left.rows(""), right.rows("against-")
	for i, forRight := range right.rows("") {
		forLeft := both[i]
		both[i].Set = func(text string) error { return cmp.Or(forLeft.Set(text), forRight.Set(text)) }
		own[i].Help = "the same `value` as for --" + forLeft.Name + ", for the right client alone"
	}
	both[0].Detail = false
	return slices.Concat(rows, both, own, []Setting{
		onOff("rival", "a third player plays by itself", &s.Rival, true),
		onOff("autoplay", "your input plays by itself, until you take over", &s.Autoplay, true),
	})
}

func mode(name, side string, c *Client, reset func()) Setting {
	var names []string
	for _, m := range Modes {
		names = append(names, m.String())
	}
	choices := strings.Join(names, ", ")
	return Setting{
		Name: name, Help: "the " + side + " client's `mode`: " + choices,
		Get: func() string { return c.Mode.String() },
		Set: func(text string) error {
			i := slices.Index(names, strings.ToLower(text))
			if i < 0 {
				return fmt.Errorf("unknown sync mode %q: choose from %s", text, choices)
			}
			c.Tuning = rollback.Tuning{Mode: Modes[i]}
			reset()
			return nil
		},
	}
}

func (c *Client) rows(prefix string) []Setting {
	return []Setting{
		{
			Name: prefix + "net", Help: "the network, a `preset`: perfect, lan, wifi, mobile or awful", Detail: true,
			Get: func() string { return nearestPreset(c.Net).String() },
			Set: func(text string) error {
				var preset simnet.Preset
				err := preset.Set(text)
				c.Net, c.Datagram = preset.Conditions(), c.Datagram && prefix != ""
				return err
			},
		},
		Value(prefix+"rtt", "the round trip, a `time` such as 200 (milliseconds), in place of the preset's", &c.Net.RTT, typed.Delay),
		Value(prefix+"jitter", "the jitter, a `time` such as 20 (milliseconds), in place of the preset's", &c.Net.Jitter, typed.Delay),
		loss(prefix+"loss", &c.Net.Loss),
		transport(prefix+"transport", &c.Datagram),
		buffer(prefix+"buffer", &c.Buffer),
		Value(prefix+"input-delay", "the `time` that predict waits before it acts on your input", &c.InputDelay, typed.Delay),
		onOff(prefix+"reconcile", "predict rolls back when it was wrong", &c.NoReconcile, false),
		onOff(prefix+"easing", "a correction is spread over several frames", &c.NoEasing, false),
		onOff(prefix+"guessing", "predict guesses at the others' input", &c.NoGuessing, false),
	}
}

// onOff returns the row of a switch that is on when its field has that value.
func onOff(name, help string, field *bool, on bool) Setting {
	return Setting{
		Name: name, Help: "whether " + help + ": `on|off`", Detail: true,
		Get: func() string { return map[bool]string{on: "on", !on: "off"}[*field] },
		Set: func(text string) error {
			value, err := typed.Switch(text)
			if err != nil {
				return fmt.Errorf("%s %w", name, err)
			}
			*field = value == on
			return nil
		},
	}
}

func loss(name string, field *float64) Setting {
	return Setting{
		Name: name, Help: "the `share` of packets lost, such as 5% or 0.05, in place of the preset's", Detail: true,
		Get: func() string {
			if *field == 1 {
				return "100%" // a bare 1 would be queried
			}
			return fmt.Sprint(*field)
		},
		Set: func(text string) (err error) {
			var doubt string
			if *field, doubt, err = typed.Loss(text); err != nil {
				return fmt.Errorf("%s %w", name, err)
			} else if doubt != "" {
				return warning{fmt.Errorf("%s %s", name, doubt)}
			}
			return nil
		},
	}
}

func transport(name string, datagram *bool) Setting {
	return Setting{
		Name: name, Help: "the `transport`: ws, a stream that waits for what is lost, or udp, datagrams", Detail: true,
		Get: func() string { return Client{Datagram: *datagram}.Transport() },
		Set: func(text string) error {
			switch word := strings.ToLower(text); word {
			case "ws", "udp":
				*datagram = word == "udp"
			case "auto": // leaves it to the rows before
			default:
				return fmt.Errorf("unknown transport %q: choose from auto, ws, udp", text)
			}
			return nil
		},
	}
}

// Transport names the real transport that the client's link stands for.
func (c Client) Transport() string {
	if c.Datagram {
		return "udp"
	}
	return "ws"
}

func buffer(name string, field *time.Duration) Setting {
	row := Value(name, "the jitter buffer of smooth and lockstep: a `time`, or auto", field, func(text string) (time.Duration, error) {
		if strings.EqualFold(text, "auto") {
			return 0, nil
		}
		d, err := typed.Delay(text)
		return cmp.Or(d, NoBuffer), err
	})
	row.Get = func() string {
		switch *field {
		case 0:
			return "auto"
		case NoBuffer:
			return "0"
		}
		return field.String()
	}
	return row
}

// nearestPreset returns the preset that takes the fewest details to become c.
// Duplication has no parameter, so it outweighs the rest.
func nearestPreset(c simnet.Conditions) simnet.Preset {
	distance := func(preset simnet.Preset) (n int) {
		p := preset.Conditions()
		for i, same := range []bool{p.Loss == c.Loss, p.Jitter == c.Jitter, p.RTT == c.RTT, p.Duplicate == c.Duplicate} {
			if !same {
				n += 1 << i
			}
		}
		return n
	}
	return slices.MinFunc(simnet.Presets(), func(a, b simnet.Preset) int { return cmp.Compare(distance(a), distance(b)) })
}

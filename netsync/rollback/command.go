package rollback

import (
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"math"
	"reflect"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A messageKind is what a command and an effect have in common: a name, and a type
// that is sent as a netsync event's is.
type messageKind struct {
	name   string
	id     kindID
	layout *layout.Layout
	check  func(data string) error
}

// A kindID stands for a name, so that a kind needs no game to register with, and
// Step can refer to it with no initialization cycle.
type kindID uint32

func newKind[T any](name string) messageKind {
	what := fmt.Sprintf("%q", name)
	k := messageKind{name: name, id: kindID(crc32.ChecksumIEEE([]byte(name))), layout: must(layout.New(reflect.TypeFor[T]()))(what)}
	mustSendWhole(reflect.TypeFor[T](), what)
	k.check = func(data string) error {
		v, err := decode[T](&k, data)
		if err == nil && !finite(reflect.ValueOf(v)) {
			err = errors.New("a number is NaN or infinite")
		}
		return err
	}
	return k
}

func encode[T any](k *messageKind, v *T) (string, error) {
	data, err := k.layout.AppendValue(nil, layout.RefTo(v))
	return string(data), err
}

func decode[T any](k *messageKind, data string) (v T, err error) {
	r := wire.NewReader([]byte(data))
	err = k.layout.ReadValue(&r, layout.RefTo(&v))
	return v, err
}

func finite(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		return !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
	case reflect.Struct:
		for i := range v.NumField() {
			if !finite(v.Field(i)) {
				return false
			}
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			if !finite(v.Index(i)) {
				return false
			}
		}
	}
	return true
}

// A Command is something that a player or the server does once, such as placing a
// block or starting a round. An input is for what goes on from tick to tick.
//
// A player's command is predicted from the moment that it is sent, and runs on the
// tick that it was stamped for, or on arrival if it is late.
type Command[T any] struct{ messageKind }

// A CommandKind is a [*Command] of any type.
type CommandKind interface{ kind() *messageKind }

func (c *Command[T]) kind() *messageKind { return &c.messageKind }

type command struct {
	id     ID
	player netsync.PlayerID
	kind   kindID
	data   string
}

// NewCommand declares a command. Its name must be its own in the game, and T is
// declared as a netsync event is. It panics if T cannot be sent, naming the field.
func NewCommand[T any](name string) *Command[T] { return &Command[T]{newKind[T](name)} }

// A Sender is a [*Client], a [*Server] or a [*Tester].
type Sender interface {
	send(k *messageKind, data string) (ID, error)
}

// Send sends a command, and returns the ID that Step will see.
func (c *Command[T]) Send(from Sender, value T) (id ID, err error) {
	data, err := encode(&c.messageKind, &value)
	if err == nil {
		id, err = from.send(&c.messageKind, data)
	}
	if err != nil {
		return 0, fmt.Errorf("rollback: send %q: %w", c.name, err)
	}
	return id, nil
}

// Issued is a command on its tick.
type Issued[T any] struct {
	// ID is free for one body and one joint. It is the same however late the command runs.
	ID     ID
	Player netsync.PlayerID // Nobody for the server
	Value  T
}

// An AnyWorld is a [*World] of any game.
type AnyWorld interface {
	issued() []command
	emit(e effect)
}

func (w *World[S, B]) issued() []command { return w.commands }

// In yields this tick's commands of the kind: the server's, and then each player's in
// order of seat.
func (c *Command[T]) In(w AnyWorld) iter.Seq[Issued[T]] {
	return func(yield func(Issued[T]) bool) {
		for _, cmd := range w.issued() {
			if cmd.kind != c.id {
				continue
			}
			if v, err := decode[T](&c.messageKind, cmd.data); err == nil && !yield(Issued[T]{cmd.id, cmd.player, v}) {
				return
			}
		}
	}
}

// An AnyServer is a [*Server] of any game.
type AnyServer interface {
	setCheck(kindID, commandCheck)
}

type commandCheck func(from netsync.PlayerID, data string) (amended string, err error)

// Check has a server amend or refuse each player's command, just before its tick.
// That is the place for what Step cannot know, such as who is the host. The text of the error goes
// to the player's [Client.Refused].
func (c *Command[T]) Check(s AnyServer, check func(from netsync.PlayerID, value *T) error) {
	s.setCheck(c.id, func(from netsync.PlayerID, data string) (string, error) {
		v, err := decode[T](&c.messageKind, data)
		if err == nil {
			err = check(from, &v)
		}
		if err != nil {
			return "", err
		}
		return encode(&c.messageKind, &v)
	})
}

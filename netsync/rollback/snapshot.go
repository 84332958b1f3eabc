package rollback

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/internal/wire"
	"github.com/boxfall/boxfall/netsync/rollback/internal/value"
	"github.com/boxfall/boxfall/physics"
)

// A snapshot is a whole world as bytes, taken just after a tick's rules: a count of
// words, the words, and the physics. The physics has the solver's contacts and their
// order too, so the copy carries on exactly as the original does, and nobody else
// need know that a player has joined.

// appendWords appends all of a world but its physics.
func (g *gameCore[S, B, I]) appendWords(words []int64, w *World[S, B]) []int64 {
	words = g.state.Append(append(words, int64(w.Tick), int64(w.level.resets)), &w.State)
	for _, b := range w.bodies {
		words = g.data.Append(words, &b.Data)
	}
	for _, j := range w.joints {
		words = g.data.Append(words, &j.Data)
	}
	return words
}

func (g *gameCore[S, B, I]) snapshot(w *World[S, B]) []byte {
	words := g.appendWords(nil, w)
	data := wire.AppendUint([]byte(nil), len(words))
	for _, word := range words {
		data = wire.AppendInt(data, word)
	}
	if w.Space != nil {
		data = append(data, w.Space.Encode()...)
	}
	return data
}

var errSnapshot = errors.New("the snapshot is malformed")

// load returns the world of a snapshot, which need not be trusted.
func (g *gameCore[S, B, I]) load(data []byte, seed uint64) (*World[S, B], error) {
	r := wire.NewReader(data)
	words := make([]int64, r.UpTo(uint64(len(data))))
	for i := range words {
		words[i] = r.Int()
	}
	if r.Err() != nil || len(words) < 2 || words[0] < 0 {
		return nil, errSnapshot
	}
	w := g.emptyWorld(seed)
	w.Tick, w.owed = netsync.Tick(words[0]), 1
	resets := uint32(words[1])
	words, err := g.state.Read(words[2:], &w.State)
	if err == nil {
		w.level, err = g.describe(&w.State, resets)
	}
	if err == nil && g.rules.Space != nil {
		w.Space, err = physics.DecodeSpace(r.Rest())
	}
	if err != nil || w.Space == nil {
		return w, err
	}

	w.adopt()
	for i := 0; i < len(w.bodies) && err == nil; i++ {
		words, err = g.data.Read(words, &w.bodies[i].Data)
	}
	for i := 0; i < len(w.joints) && err == nil; i++ {
		words, err = g.data.Read(words, &w.joints[i].Data)
	}
	return w, err
}

// describe returns the level of a state that has come from elsewhere.
func (g *gameCore[S, B, I]) describe(state *S, resets uint32) (*level, error) {
	l := &level{resets: resets}
	if g.rules.Space == nil {
		return l, nil
	}
	return l, catch(func() { l.config, l.scenery = g.rules.Space(state) })
}

// adopt finds the bodies, joints and grips of a decoded space, by their tags.
func (w *World[S, B]) adopt() {
	idOf := func(b *physics.Body) ID {
		if b == nil {
			return 0
		}
		return ID(b.Tag())
	}
	for b := range w.Space.Bodies() {
		if b.Tag() != 0 {
			w.bodies = append(w.bodies, &Body[B]{Body: b, ID: idOf(b), model: &model{def: b.Def()}})
		}
	}
	for j := range w.Space.Joints() {
		if a, b := j.Bodies(); j.Tag() != 0 {
			w.joints = append(w.joints, &Joint[B]{Joint: j, ID: ID(j.Tag()), a: idOf(a), b: idOf(b)})
		}
	}
	slices.SortFunc(w.bodies, byID)
	slices.SortFunc(w.joints, byID)
	for g := range w.Space.Grips() {
		if body := w.BodyOf(g.Body()); body != nil {
			w.grips = append(w.grips, heldGrip[B]{Grip{netsync.PlayerID(g.Tag()), body.ID, g.Anchor(), g.Target()}, body, g})
		}
	}
	slices.SortFunc(w.grips, func(a, b heldGrip[B]) int { return cmp.Compare(a.Player, b.Player) })
}

func byID[M member](a, b M) int { return cmp.Compare(a.id(), b.id()) }

// A summer computes checksums, and keeps its memory between them.
type summer struct {
	words []int64
	bytes []byte
}

// checksum covers all that decides a world's future. It is never 0.
func (g *gameCore[S, B, I]) checksum(s *summer, w *World[S, B]) uint32 {
	s.words, s.bytes = g.appendWords(s.words[:0], w), s.bytes[:0]
	if w.Space != nil {
		s.words = append(s.words, int64(w.Space.Checksum()))
	}
	for _, word := range s.words {
		s.bytes = binary.LittleEndian.AppendUint64(s.bytes, uint64(word))
	}
	return max(crc32.ChecksumIEEE(s.bytes), 1)
}

// A Desync is the first difference between two worlds that should have been the same.
type Desync struct {
	Tick netsync.Tick
	// Field is such as "Seats[2].Reload" in the state, or "body 7: Data.Health".
	Field string
	// Got and Want are its values. In a live game Want is the server's.
	Got, Want string
}

func (d *Desync) Error() string {
	if d.Got == "" && d.Want == "" {
		return fmt.Sprintf("tick %d: %s", d.Tick, d.Field)
	}
	return fmt.Sprintf("tick %d: %s is %s, not %s", d.Tick, d.Field, d.Got, d.Want)
}

// compare returns the first difference between two worlds, or nil.
func (g *gameCore[S, B, I]) compare(got, want *World[S, B]) *Desync {
	if d := g.compareStates(&got.State, &want.State, want.Tick); d != nil {
		return d
	}
	d := compareMembers(g.data, "body", got.bodies, want.bodies, func(b *Body[B]) *B { return &b.Data })
	if d == nil {
		d = compareMembers(g.data, "joint", got.joints, want.joints, func(j *Joint[B]) *B { return &j.Data })
	}
	if d == nil && got.Space != nil && want.Space != nil {
		if p := got.Space.Diff(want.Space); p != nil {
			d = &Desync{Field: p.String()}
		}
	}
	if d != nil {
		d.Tick = want.Tick
	}
	return d
}

func (g *gameCore[S, B, I]) compareStates(got, want *S, tick netsync.Tick) *Desync {
	if d := g.state.Compare(got, want); d != nil {
		return &Desync{tick, cmp.Or(strings.TrimPrefix(d.Field, "."), "the state"), d.A, d.B}
	}
	return nil
}

func compareMembers[B any, M member](t *value.Type[B], what string, got, want []M, data func(M) *B) *Desync {
	for i := range max(len(got), len(want)) {
		switch {
		case i == len(got) || i < len(want) && want[i].id() < got[i].id():
			return &Desync{Field: what + " " + want[i].id().describe(), Got: "missing", Want: "there"}
		case i == len(want) || got[i].id() < want[i].id():
			return &Desync{Field: what + " " + got[i].id().describe(), Got: "there", Want: "missing"}
		}
		if d := t.Compare(data(got[i]), data(want[i])); d != nil {
			return &Desync{Field: fmt.Sprintf("%s %s: Data%s", what, got[i].id().describe(), d.Field), Got: d.A, Want: d.B}
		}
	}
	return nil
}

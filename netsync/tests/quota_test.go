package tests

import (
	"encoding/binary"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestClientCannotUseAnIDTwice(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
	a := r.join()
	r.settle()
	ids := []netsync.ID{a.Reserve(), a.Reserve(), a.Reserve(), a.Reserve(), a.Reserve()}
	spawn(r, notes, a.Client, note{})
	a.Flush() // with the acknowledgement that is due, which could not be sent twice
	var spawns []byte
	a.link.sent = func(packet []byte, _ bool) { spawns = slices.Clone(packet) }
	for _, i := range []int{4, 1, 0, 3, 2} {
		spawnWith(r, notes, a.Client, note{}, netsync.Origin{ID: ids[i]})
	}
	a.Flush()
	a.link.sent = nil
	r.settle()
	equal(r, "spawned with reserved ids, in any order", count(notes, r.server), 1+len(ids))

	r.server.DestroyAll()
	r.ok(a.link.Send(spawns, true))
	r.settle()
	equal(r, "spawned again", count(notes, r.server), 0)
	r.says(r.log.String(), "has been used")
}

func TestClientsCannotFillTheRoomAgainstNewcomers(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.conditions = simnet.Conditions{}
	r.configure(netsync.ServerConfig{MaxMessageRate: 1 << 20, MaxBytesPerPlayer: 1 << 30})
	notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
	a := r.join()
	notes.Scope(r.server, a.Player(), func(*netsync.Object[note]) netsync.Interest { return netsync.Hidden })
	for range 2 {
		for i := range 550 {
			if spawn(r, notes, a.Client, note{Text: bulky[i%2:] + bulky}); i%50 == 0 {
				r.step()
			}
		}
		r.settle()
		a = r.dial(r.schema, netsync.ClientConfig{})
		r.until("the newcomer has an answer", func() bool { return a.Joined() || a.err != nil })
		r.ok(a.err)
	}
	r.says(r.log.String(), "the room is full")
}

func TestPlayersStateIsLimitedInBytes(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.configure(netsync.ServerConfig{MaxBytesPerPlayer: len(bulky) * 3 / 2})
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn, netsync.OwnerWrites)
		a, b := r.join(), r.join()
		mine := netsync.Origin{Owner: a.Player()}
		first := spawnWith(r, notes, a.Client, note{Text: bulky}, mine)
		second := spawnWith(r, notes, a.Client, note{Text: bulky}, mine)
		small := spawnWith(r, notes, a.Client, note{}, mine)
		others := spawn(r, notes, b.Client, note{Text: bulky})
		r.settle()
		equal(r, "which live", [4]bool{first.Alive(), second.Alive(), small.Alive(), others.Alive()}, [4]bool{true, false, true, true})

		r.ok(small.Set(note{Text: bulky}))
		r.settle()
		_, err := small.Sent()
		r.fails(err, "too large", "12000 bytes")

		// Shrinking and destroying both make room, whoever does them.
		r.ok(first.Set(note{}))
		r.ok(notes.Get(r.server, others.ID()).Set(note{}))
		r.settle()
		r.ok(small.Set(note{Text: bulky}))
		others = spawn(r, notes, b.Client, note{Text: bulky})
		r.settle()
		equal(r, "grown", len(notes.Get(r.server, small.ID()).State().Text), len(bulky))
		r.ok(notes.Get(r.server, small.ID()).Destroy())
		second = spawnWith(r, notes, a.Client, note{Text: bulky}, mine)
		r.settle()
		equal(r, "both live", second.Alive() && others.Alive(), true)
	})
}

func TestJugglingALargeObjectHarmsOnlyTheJuggler(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	notes := netsync.Register[note](r.schema, "note", netsync.Transferable)
	id := spawn(r, notes, r.server, note{Text: bulky + bulky}).ID()
	juggler, watcher := r.join(), r.join()
	o := seen(r, notes, juggler.Client, id)
	for range 600 {
		r.ok(errors.Join(o.Request(), o.Release()))
	}
	r.settle()
	r.ok(watcher.err)
	r.fails(juggler.err, "too many messages")
}

func TestOwnerIsNotChargedForItsAnswers(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.configure(netsync.ServerConfig{MaxMessageRate: 200})
	notes := netsync.Register[note](r.schema, "note", netsync.Transferable)
	owner, askers := r.join(), []*player{r.join(), r.join(), r.join()}
	notes.Handle(owner.Client, netsync.Hooks[note]{
		Allow: func(*netsync.Object[note], netsync.PlayerID) error { return errors.New("mine") },
	})
	for range 60 {
		spawnWith(r, notes, r.server, note{}, netsync.Origin{Owner: owner.Player()})
	}
	for range 30 {
		r.run(time.Second / 5)
		for i, asker := range askers {
			for _, o := range slices.Collect(notes.All(asker.Client)) {
				if int(o.ID())%len(askers) == i {
					r.ok(o.Request())
				}
			}
		}
	}
	r.ok(owner.err)
}

func TestPacketsThatShareADatagramEachCount(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.conditions = calm
	a := r.dial(r.schema, netsync.ClientConfig{})
	sent := uint64(0)
	a.link.sent = func([]byte, bool) { sent++ }
	r.settle()
	a.paused = true
	for next := sent - 1; next < 20_000; r.step() { // the hello has no number
		packet := binary.AppendUvarint([]byte{0x10, 0, 0, 0}, next)
		for range 500 {
			packet, next = append(packet, 3, 0x40), next+1 // a symbol that is an empty input
		}
		_ = a.path.Client().Send(packet, true)
	}
	r.settle()
	r.fails(r.left[a.Player()], "too many messages")
}

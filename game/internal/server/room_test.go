//go:build !js

package server

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
)

var midAir = rules.Vec{X: 300, Y: 300}

func TestRoomsAreMadeByJoiningAndShareNothing(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	if _, ok := s.listed()["main"]; !ok {
		t.Error("main is not there from the start")
	}
	a, b, outsider := s.join("Den"), s.join("den"), s.join("")
	a.act(midAir, player.Input{Spawn: true})
	s.await("the box", func() bool { return len(b.frame().Bodies) == 1 })
	s.await("the list", func() bool { den := s.listed()["den"]; return den.Players == 2 && den.Boxes == 1 })
	s.awaitTicks(outsider, 30)
	if f := outsider.frame(); len(f.Bodies) != 0 || len(f.Hands) != 1 {
		t.Errorf("main has %d bodies and %d hands", len(f.Bodies), len(f.Hands))
	}
}

func TestNamesInAnyScriptStayText(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	const room, name = `箱 <b>"کوچک"`, "Zoë <i>鈴木"
	c := s.dial(s.Addr()+"/"+room, rules.Hello{Name: name + "\n\x1b"})
	must(t, c.Status().Err)
	if got := c.frame().Hand(c.frame().Me).Name; got != name {
		t.Errorf("the name is %q", got)
	}
	if _, ok := s.listed()[room]; !ok {
		t.Errorf("the room is not in %v", s.listed())
	}
	if _, body := s.get("/rooms"); strings.Contains(body, "<b>") {
		t.Errorf("/rooms has markup: %s", body)
	}
}

func TestEmptyRoomsSleepAndAreDroppedButMainStays(t *testing.T) {
	t.Parallel()
	s := start(t, Config{timing: timing{settle: 50 * time.Millisecond, grace: 300 * time.Millisecond}})
	s.join("den").Close()
	s.await("den to be dropped", func() bool { return len(s.listed()) == 1 })

	var asleep float64
	s.await("the ticks to stop", func() bool {
		asleep = s.metric("boxfall_tick_seconds_count")
		time.Sleep(400 * time.Millisecond)
		return s.metric("boxfall_tick_seconds_count") == asleep
	})
	slept := s.listed()["main"].Tick
	c := s.join("main")
	if c.frame().Tick <= slept || slept == 0 {
		t.Errorf("main slept at tick %d and woke at %d", slept, c.frame().Tick)
	}
	s.awaitTicks(c, 30)
}

func TestAnEmptyRoomMakesWayForANewOne(t *testing.T) {
	t.Parallel()
	s := start(t, Config{Limits: Limits{Rooms: 2}, timing: timing{settle: 50 * time.Millisecond, grace: time.Hour}})
	s.join("den").Close()
	s.await("a place", func() bool { return s.dial(s.Addr()+"/attic", rules.Hello{}).is(session.Playing)() })
	s.await("den to go", func() bool { _, open := s.listed()["den"]; return !open })
}

func TestARoomThatMadeWayNeedsAPlaceToComeBack(t *testing.T) {
	t.Parallel()
	// No room runs here, so den stays half closed for as long as the test needs.
	s := &Server{config: Config{Limits: Limits{Rooms: 1}}, sleepers: make(chan *room, 1)}
	den := &room{name: "den", arrivals: make(chan *visitor, 1)}
	s.rooms = map[string]*room{"den": den}
	s.sleepers <- den
	if !s.findPlace() {
		t.Fatal("the sleeping room did not make way")
	}
	s.rooms["attic"] = &room{name: "attic"}
	if err := s.enter(&visitor{room: "den"}); err == nil || !strings.Contains(err.Error(), "the limit is 1") {
		t.Errorf("going back to den while attic has its place: %v", err)
	}

	delete(s.rooms, "attic")
	must(t, s.enter(&visitor{room: "den"}))
	if s.findPlace() {
		t.Error("den is open again, but takes no place")
	}
}

func TestAPanicClosesOnlyItsRoom(t *testing.T) {
	t.Parallel()
	for _, rooms := range [][2]string{{"den", "main"}, {"main", "den"}} {
		var armed atomic.Bool
		s := start(t, Config{onTick: func(room string, _ *rules.Snapshot) {
			if room == rooms[0] && armed.Swap(false) {
				panic("a bug")
			}
		}})
		victim, bystander := s.join(rooms[0]), s.join(rooms[1])
		armed.Store(true)
		s.await("the room to close", victim.is(session.Reconnecting))
		if status := victim.Status().String(); !strings.Contains(status, apology) {
			t.Errorf("the player was told %q", status)
		}
		s.awaitTicks(bystander, 30)
		s.await("the room to open again", victim.is(session.Playing))
		if s.metric("boxfall_room_failures_total") != 1 || !strings.Contains(s.logs.String(), "a bug") {
			t.Error("the panic was not counted and logged")
		}
	}
}

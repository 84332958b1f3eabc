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
	s := start(t, Config{timing: timing{settle: 50 * time.Millisecond, keep: 300 * time.Millisecond}})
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
	s := start(t, Config{Limits: Limits{Rooms: 2}, timing: timing{settle: 50 * time.Millisecond, keep: time.Hour}})
	s.join("den").Close()
	s.await("a place", func() bool { return s.dial(s.Addr()+"/attic", rules.Hello{}).is(session.Playing)() })
	s.await("den to go", func() bool { _, open := s.listed()["den"]; return !open })
}

func TestABuiltRoomOutlivesAnEmptyOne(t *testing.T) {
	t.Parallel()
	s := start(t, Config{timing: timing{settle: 50 * time.Millisecond, keep: 100 * time.Millisecond}})
	builder, visitor := s.join("den"), s.join("attic")
	builder.act(midAir, player.Input{Place: true})
	s.await("the block", func() bool { return len(builder.frame().Blocks) == 1 })
	builder.Close()
	s.await("the builder to go", func() bool { return s.listed()["den"].Players == 0 })
	s.awaitTicks(visitor, 30)
	visitor.Close()
	s.await("the attic to be dropped", func() bool { _, open := s.listed()["attic"]; return !open })
	if blocks := s.join("den").frame().Blocks; len(blocks) != 1 {
		t.Errorf("den has %v", blocks)
	}
}

func TestAStuckRoomDoesNotHoldUpTheShutdown(t *testing.T) {
	t.Parallel()
	var stick atomic.Bool
	stuck, free := make(chan struct{}), make(chan struct{})
	defer close(free)
	s := start(t, Config{timing: timing{shutdown: 50 * time.Millisecond}, onTick: func(string, *rules.Snapshot) {
		if stick.Swap(false) {
			close(stuck)
			<-free
		}
	}})
	c := s.join("")
	stick.Store(true)
	<-stuck
	must(t, s.Close())
	s.await("the goodbye", c.is(session.Reconnecting))
	if status := c.Status().String(); !strings.Contains(status, "shutting down") {
		t.Errorf("the player was told %q", status)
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
		if status := victim.Status().String(); !strings.Contains(status, "internal error") {
			t.Errorf("the player was told %q", status)
		}
		s.awaitTicks(bystander, 30)
		s.await("the room to open again", victim.is(session.Playing))
		if s.metric("boxfall_room_failures_total") != 1 || !strings.Contains(s.logs.String(), "a bug") {
			t.Error("the panic was not counted and logged")
		}
	}
}

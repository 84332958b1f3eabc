//go:build !js

package server

import (
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

func TestALostPlayerReturnsAsThemselves(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	s.join("den")
	cable := s.newCable()
	c := s.joinAt(cable.Addr().String() + "/den")
	before := *c.frame().Hand(c.frame().Me)

	cable.cut()
	s.await("the loss to be noticed", c.is(session.Reconnecting))
	s.await("the return", c.is(session.Playing))
	after := c.frame().Hand(c.frame().Me)
	if after.Player != before.Player || after.Name != before.Name || after.Hue != before.Hue || len(c.frame().Hands) != 2 {
		t.Errorf("left as %+v and returned as %+v, among %d hands", before, after, len(c.frame().Hands))
	}
	if n := c.Status().Reconnects; n != 1 {
		t.Errorf("%d reconnections", n)
	}
}

func TestALostMasterIsTheMasterAgain(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	cable := s.newCable()
	master, friend := s.joinAt(cable.Addr().String()+"/den"), s.join("den")
	master.paused = true
	cable.cut()
	s.await("the friend to stand in", func() bool { return friend.frame().Master == friend.frame().Me })
	master.paused = false
	s.await("the master's return", func() bool { return friend.frame().Master == master.frame().Me })
}

func TestAReturningPlayerCanTellAFreshRoomFromTheirOwn(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	cable := s.newCable()
	c := s.joinAt(cable.Addr().String())
	cable.cut()
	s.await("the return", func() bool { return c.Status().Reconnects == 1 })
	if c.Status().Reset {
		t.Error("the same room passed for a fresh one")
	}
	must(t, s.Close())
	s.restart()
	s.await("the second return", func() bool { return c.Status().Reconnects == 2 })
	if !c.Status().Reset {
		t.Error("a fresh room passed for the same one")
	}
}

func TestTheHostIsMasterWhoeverCameFirst(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	oldKey, friend := s.HostKey(), s.join("den")
	must(t, s.Close())
	s.restart()
	s.await("the friend to be back", func() bool { return friend.Status().Reconnects == 1 })
	if guest := s.dial(s.Addr()+"/den#host="+oldKey, rules.Hello{}); guest.frame().Master != friend.frame().Me {
		t.Error("the key of another server made a master")
	}
	host := s.dial(s.Addr()+"/den#host="+s.HostKey(), rules.Hello{})
	s.await("all to see the host as master", func() bool {
		return friend.frame().Master == host.frame().Me && host.frame().Master == host.frame().Me
	})
}

func TestADeadConnectionIsNoticed(t *testing.T) {
	t.Parallel()
	if timeout := DefaultLimits().Room.Timeout; timeout >= 10*time.Second {
		t.Errorf("the default takes %v", timeout)
	}
	s := start(t, Config{Limits: Limits{Room: world.Limits{Timeout: 2 * time.Second}}})
	cable := s.newCable()
	c := s.joinAt(cable.Addr().String())
	s.await("the player to be listed", func() bool { return s.listed()["main"].Players == 1 })
	cable.dead.Store(true)
	s.await("the server to let go", func() bool { return s.metric("boxfall_connections") == 0 })

	c.Update(time.Now().Add(10*time.Second), player.Input{})
	if status := c.Status(); status.State != session.Reconnecting || !strings.Contains(status.String(), "not answering") {
		t.Errorf("after ten silent seconds: %v", status)
	}
}

func TestPlayersAreToldOfAShutdownAndJoinTheNextServerAfresh(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	s.join("").Close()
	c := s.join("")
	must(t, s.Close())
	s.await("the goodbye", c.is(session.Reconnecting))
	if status := c.Status().String(); !strings.Contains(status, "the server is shutting down") {
		t.Errorf("the player was told %q", status)
	}
	s.await("a few attempts", func() bool { return c.Status().Attempts >= 2 })
	s.restart()
	s.await("the return", c.is(session.Playing))
	if me := c.frame().Me; me != 1 {
		t.Errorf("the new server's first player is %d", me)
	}
}

func TestANewPasswordEndsTheRetries(t *testing.T) {
	t.Parallel()
	s := start(t, Config{Password: "old"})
	c := s.join("")
	must(t, s.Close())
	s.config.Password = "new"
	s.restart()
	s.await("the client to give up", c.is(session.Failed))
	if status := c.Status(); !status.WantsPassword() || !strings.Contains(status.String(), "wrong password") {
		t.Errorf("the player was told %q", status)
	}
}

// Time is the caller's to give, so a minute of retries takes no time here.
func TestRetriesBackOffAndGiveUpOnlyIfAsked(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	address, err := session.ParseAddress(s.Addr())
	must(t, err)
	patient, hasty := s.join(""), &client{Session: session.New(session.Config{Address: address, GiveUp: 30 * time.Second})}
	s.clients = append(s.clients, hasty)
	s.await("the second client", hasty.is(session.Playing))
	must(t, s.Close())

	for now, end := time.Now(), time.Now().Add(time.Minute); now.Before(end); now = now.Add(100 * time.Millisecond) {
		patient.Update(now, player.Input{})
		hasty.Update(now, player.Input{})
		time.Sleep(time.Millisecond)
	}
	if status := patient.Status(); status.State != session.Reconnecting || status.Attempts < 5 || status.Attempts > 65 {
		t.Errorf("after a minute: %v", status)
	}
	if status := hasty.Status(); status.State != session.Failed || !strings.Contains(status.String(), "gave up") {
		t.Errorf("after a minute, with a limit of half: %v", status)
	}
}

func TestATabHiddenWhileJoiningStillGetsIn(t *testing.T) {
	t.Parallel()
	s := start(t, Config{timing: timing{handshake: time.Second}})
	cable := s.newCable()
	address, err := session.ParseAddress(cable.Addr().String())
	must(t, err)
	cable.mu.Lock() // so that it is still dialling when it is hidden
	c := &client{Session: session.New(session.Config{Address: address}), paused: true}
	s.clients = append(s.clients, c)
	c.Update(time.Now().Add(-time.Minute), player.Input{})
	cable.mu.Unlock()
	s.await("the server to tire", func() bool { return strings.Contains(s.logs.String(), "no greeting in time") })
	c.paused = false
	s.await("an outcome", func() bool { return c.Status().State != session.Connecting })
	must(t, c.Status().Err)
}

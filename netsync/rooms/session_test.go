package rooms_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rooms"
	"github.com/boxfall/boxfall/netsync/simnet"
)

var (
	schema  = new(netsync.Schema)
	silence = slog.New(slog.DiscardHandler)
)

func connect(link netsync.Link, token string) *netsync.Client {
	return netsync.NewClient(schema, link, netsync.ClientConfig{Token: token, Logger: silence})
}

// A rig is a bare server and one session, on virtual time.
type rig struct {
	*rooms.Session[*netsync.Client]
	network *simnet.Network
	server  *netsync.Server
	path    *simnet.Path
	down    bool  // nothing answers a dial
	refusal error // of every client
	dials   []time.Time
	token   string
}

func newRig(config rooms.DialConfig) *rig {
	r := &rig{network: simnet.New(1)}
	r.server = netsync.NewServer(schema, netsync.ServerConfig{Logger: silence, Admit: func(netsync.Link, []byte) (netsync.Admission, error) {
		return netsync.Admission{}, r.refusal
	}})
	config.Dial = func() netsync.Link {
		r.path, r.dials = r.network.Stream(simnet.Conditions{RTT: 40 * time.Millisecond}), append(r.dials, r.network.Now())
		if r.down {
			r.cut()
		} else {
			r.server.Accept(r.path.Server())
		}
		return r.path.Client()
	}
	r.Session = rooms.Dial(config, func(link netsync.Link, token string) *netsync.Client {
		r.token = token
		return connect(link, token)
	})
	return r
}

func (r *rig) cut() { _ = r.path.Server().Close() }

func (r *rig) run(d time.Duration) rooms.Status {
	for end := r.network.Now().Add(d); r.network.Now().Before(end); {
		r.network.Advance(time.Second / 60)
		r.server.Update(r.network.Now())
		r.Update(r.network.Now())
	}
	return r.Status()
}

func TestASessionBacksOffAndComesBackAsTheSamePlayer(t *testing.T) {
	r := newRig(rooms.DialConfig{})
	r.run(time.Second)
	me := r.Client().Player()
	r.down = true
	r.cut()
	if status := r.run(20 * time.Second); status.State != rooms.Reconnecting || status.Attempts < 8 || status.Attempts > 20 {
		t.Fatalf("after 20 seconds with no server: %v", status)
	}
	n := len(r.dials)
	if first, last := r.dials[2].Sub(r.dials[1]), r.dials[n-1].Sub(r.dials[n-2]); first > 600*time.Millisecond || last < time.Second || last > 3100*time.Millisecond {
		t.Errorf("it waited %v at first and %v at last", first, last)
	}
	r.down = false
	if status := r.run(4 * time.Second); status.State != rooms.Playing || status.Reconnects != 1 || r.Client().Player() != me || !r.server.Resumed(me) {
		t.Errorf("player %d is now %d: %+v", me, r.Client().Player(), status)
	}
}

func TestWhatEndsASession(t *testing.T) {
	no := errors.New("no")
	for name, c := range map[string]struct {
		config     rooms.DialConfig
		refusal    error
		after, end time.Duration // still trying, and no longer
		words      string
	}{
		"giving up":       {rooms.DialConfig{GiveUp: 5 * time.Second}, nil, 4 * time.Second, 5 * time.Second, "gave up after 5s"},
		"many refusals":   {rooms.DialConfig{Name: "den"}, no, 11 * time.Second, 5 * time.Second, "cannot join den: no"},
		"a final refusal": {rooms.DialConfig{Final: func(*netsync.Refusal) bool { return true }}, no, 80 * time.Millisecond, time.Second, ": no"},
	} {
		r := newRig(c.config)
		r.run(time.Second)
		r.refusal, r.down = c.refusal, c.refusal == nil
		r.cut()
		if before, after := r.run(c.after), r.run(c.end); before.State != rooms.Reconnecting || after.State != rooms.Failed || !strings.Contains(after.String(), c.words) {
			t.Errorf("%s: %q, and then %q", name, before, after)
		}
	}
}

func TestAFirstAttemptIsNotRepeated(t *testing.T) {
	r := newRig(rooms.DialConfig{})
	r.cut()
	if status := r.run(5 * time.Second); status.State != rooms.Failed || len(r.dials) != 1 {
		t.Errorf("%v, after %d dials", status, len(r.dials))
	}
}

func TestAPlayerWhoIsKickedOrReplacedStaysOut(t *testing.T) {
	for want, end := range map[error]func(*rig){
		netsync.ErrKicked: func(r *rig) { r.server.Kick(r.Client().Player(), "be nice") },
		netsync.ErrReplaced: func(r *rig) {
			path := r.network.Stream(simnet.Conditions{})
			r.server.Accept(path.Server())
			for rival := connect(path.Client(), r.token); !rival.Joined() && rival.Update(r.network.Now()) == nil; {
				r.run(time.Second / 60)
			}
		},
	} {
		r := newRig(rooms.DialConfig{})
		r.run(time.Second)
		end(r)
		if status := r.run(5 * time.Second); status.State != rooms.Failed || !errors.Is(status.Err, want) || len(r.dials) != 1 {
			t.Errorf("%v, after %d dials; want %v", status, len(r.dials), want)
		}
	}
}

package bench

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"

	"github.com/boxfall/boxfall/game/internal/lab/cpu"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

// A floor is the least that any server must do. One goroutine steps the physics
// and then plays a recording of a client's packets to the same bots, with plain
// gorilla writes. It reads nothing, queues nothing and encodes nothing.
//
// The two take turns, as in a server, because a step in a tight loop finds its
// data in the cache and costs much less than one that follows 256 writes.
type floor struct {
	fanoutRow
	watch stopwatch // all of a tick but its step is upkeep, and not part of the floor
}

// cores returns the share of a core that something done on every tick takes.
func cores(laps cpu.Laps) float64 { return laps.Quantile(0.5) * rules.TickRate / 1000 }

func measureFloor(ctx context.Context, ref reference, span time.Duration) (f floor, err error) {
	room, err := world.New(world.Config{Settings: ref.settings})
	if err != nil {
		return f, err
	}
	now := time.Unix(0, 0)
	for range rules.Ticks(ref.settings.Lifetime) { // the room fills
		now = room.Update(now)
	}
	room.Server().OnPhase = f.watch.begin
	step := func() { now = room.Update(now) }

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return f, err
	}
	arrivals := make(chan *websocket.Conn, 4*fanoutClients)
	mux := http.NewServeMux()
	mux.Handle("/metrics", promhttp.Handler())
	mux.HandleFunc("/ws/", func(w http.ResponseWriter, r *http.Request) {
		if conn, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			arrivals <- conn
		}
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}

	writing, stop := context.WithCancel(ctx)
	var group errgroup.Group
	group.Go(func() error { return server.Serve(listener) })
	group.Go(func() error { f.play(writing, step, ref.packets, arrivals); return nil })
	row, err := load(ctx, "http://"+listener.Addr().String(), fanoutClients, span)
	stop()
	_ = server.Close()
	_ = group.Wait() // Serve ends with ErrServerClosed
	if err == nil && row.Failed > 0 {
		err = fmt.Errorf("%d clients of the bare writes failed", row.Failed)
	}
	f.fanoutRow = row
	return f, err
}

func (f *floor) play(ctx context.Context, step func(), packets [][]byte, arrivals <-chan *websocket.Conn) {
	type listener struct {
		conn *websocket.Conn
		next int
	}
	var listeners []listener
	// Like a room, it makes up for a late tick.
	for start, tick := time.Now(), rules.Tick(0); ctx.Err() == nil; tick++ {
		time.Sleep(time.Until(start.Add(rules.Duration(tick))))
		f.watch.tick(step)
		for range len(arrivals) {
			listeners = append(listeners, listener{conn: <-arrivals})
		}
		for i := range listeners {
			if l := &listeners[i]; l.next < len(packets) {
				if l.conn.WriteMessage(websocket.BinaryMessage, packets[l.next]) != nil {
					l.next = len(packets)
				}
				l.next++
			}
		}
	}
	for _, l := range listeners {
		_ = l.conn.Close()
	}
}

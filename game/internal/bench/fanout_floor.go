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

	"github.com/boxfall/boxfall/game/internal/rules"
)

// measureBareWrites finds what the sockets alone cost. One goroutine plays a
// recording of a client's packets to the same bots, a packet a tick, with plain
// gorilla writes. It reads nothing, queues nothing and encodes nothing.
func measureBareWrites(ctx context.Context, packets [][]byte, span time.Duration) (fanoutRow, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return fanoutRow{}, err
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
	group.Go(func() error { replayPackets(writing, packets, arrivals); return nil })
	row, err := load(ctx, listener.Addr().String(), fanoutClients, span)
	stop()
	_ = server.Close()
	_ = group.Wait() // Serve ends with ErrServerClosed
	if err == nil && row.Failed > 0 {
		err = fmt.Errorf("%d clients of the bare writes failed", row.Failed)
	}
	return row, err
}

func replayPackets(ctx context.Context, packets [][]byte, arrivals <-chan *websocket.Conn) {
	type listener struct {
		conn *websocket.Conn
		next int
	}
	var listeners []listener
	// Like a room, it makes up for a late tick.
	for start, tick := time.Now(), rules.Tick(0); ctx.Err() == nil; tick++ {
		time.Sleep(time.Until(start.Add(rules.Duration(tick))))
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

//go:build !js

package server

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

const tickBudget = time.Second / rules.TickRate

// metrics are summed over the rooms. A label for each room would let strangers
// create series without bound; /rooms has the figures room by room.
type metrics struct {
	registry *prometheus.Registry

	tick                   prometheus.Histogram
	overruns, droppedTicks prometheus.Counter
	frames, skippedFrames  prometheus.Counter
	sent, received         prometheus.Counter
	failures               prometheus.Counter
	refusals               *prometheus.CounterVec
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)

	gauge := func(name, help string, value func() int) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	sum := func(of func(world.Stats) int) func() int {
		return func() (total int) {
			s.mu.Lock()
			defer s.mu.Unlock()
			for _, r := range s.rooms {
				total += of(r)
			}
			return total
		}
	}
	gauge("boxfall_rooms", "Open rooms, sleeping ones included.", sum(func(world.Stats) int { return 1 }))
	gauge("boxfall_players", "Players in rooms.", sum(func(r world.Stats) int { return r.Players }))
	gauge("boxfall_objects", "Replicated objects.", sum(func(r world.Stats) int { return r.Objects }))
	gauge("boxfall_connections", "Open WebSockets, those still joining included.", s.sockets.count)
	gauge("boxfall_udp_lanes", "Datagram lanes, open or opening.", s.laneCount)

	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	m := &metrics{
		registry: registry,
		tick: with.NewHistogram(prometheus.HistogramOpts{
			Name:    "boxfall_tick_seconds",
			Help:    "Time that a room takes to receive, simulate and send one tick.",
			Buckets: prometheus.ExponentialBuckets(tickBudget.Seconds()/128, 2, 12),
		}),
		overruns:      counter("boxfall_tick_overruns_total", "Ticks that took longer than 1/120 s."),
		droppedTicks:  counter("boxfall_dropped_ticks_total", "Ticks that an overloaded room never ran."),
		frames:        counter("boxfall_frames_total", "Frames sent to players."),
		skippedFrames: counter("boxfall_skipped_frames_total", "Frames not sent, because the player was behind."),
		sent:          counter("boxfall_sent_bytes_total", "Bytes of packets sent by rooms."),
		received:      counter("boxfall_received_bytes_total", "Bytes of packets received by rooms."),
		failures:      counter("boxfall_room_failures_total", "Rooms closed by a panic or an unreadable save."),
		refusals: with.NewCounterVec(prometheus.CounterOpts{
			Name: "boxfall_refusals_total",
			Help: "Connections and acts that were refused.",
		}, []string{"reason"}),
	}
	for _, r := range reasons {
		m.refusals.WithLabelValues(string(r)) // a series that starts at 0 shows its first increase
	}
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

// observeTicks records an update, which runs several ticks when it is late.
func (m *metrics) observeTicks(ticks int, took time.Duration) {
	for range ticks {
		each := took / time.Duration(ticks)
		m.tick.Observe(each.Seconds())
		if each > tickBudget {
			m.overruns.Inc()
		}
	}
}

// add counts what a room has done between two reports.
func (m *metrics) add(before, now world.Stats) {
	m.droppedTicks.Add(float64(now.DroppedTicks - before.DroppedTicks))
	m.frames.Add(float64(now.Frames - before.Frames))
	m.skippedFrames.Add(float64(now.SkippedFrames - before.SkippedFrames))
	m.sent.Add(float64(now.BytesSent - before.BytesSent))
	m.received.Add(float64(now.BytesReceived - before.BytesReceived))
	m.refusals.WithLabelValues(string(inRoom)).Add(float64(now.Refusals - before.Refusals))
}

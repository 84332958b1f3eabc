//go:build !js

package server

import (
	"fmt"
	"net/http"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rtc"
)

// openLanes listens on the UDP port with the TCP one's number. A server that cannot
// still serves WebSockets, unless it was given a public address for datagrams.
func (s *Server) openLanes() error {
	c := s.config
	if c.NoUDP {
		return nil
	}
	address, public := s.listener.Addr().String(), c.UDPAddress.Addr()
	if s.LocalOnly() && public.IsValid() && !public.IsLoopback() {
		address = fmt.Sprint(":", s.bound().Port()) // a proxy forwards the TCP, but datagrams come directly
	}
	var err error
	if s.lanes, err = rtc.Listen(address, rtc.Options{Public: c.UDPAddress, MaxLanes: c.Limits.Lanes}); err == nil {
		return nil
	}
	if public.IsValid() {
		return fmt.Errorf("cannot open the UDP port: %w", err)
	}
	s.log.Warn("serving WebSockets only", "error", err)
	return nil
}

func (s *Server) offerLane(link netsync.Link, r *http.Request) netsync.Link {
	if s.lanes == nil {
		return link
	}
	return s.lanes.Offer(link, r)
}

func (s *Server) laneCount() int {
	if s.lanes == nil {
		return 0
	}
	return s.lanes.Lanes()
}

func (s *Server) closeLanes() {
	if s.lanes != nil {
		_ = s.lanes.Close() // nothing is lost with a UDP socket
	}
}

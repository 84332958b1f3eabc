// Package rtc adds a datagram lane to a WebSocket, so that a lost packet holds up
// nothing behind it. The lane is a WebRTC data channel, unordered and never
// retransmitted: pion's natively, and the browser's own in WebAssembly.
//
// A server opens one UDP port, and passes each WebSocket through it:
//
//	lanes, err := rtc.Listen(":7420", rtc.Options{})
//	...
//	conn, err := ws.Accept(w, r, ws.Options{})
//	link := lanes.Offer(conn, r)
//
// A client calls [Dial] in place of ws.Dial. Either end works with a plain
// WebSocket at the other.
//
// The WebSocket stays the way in, the reliable stream and the signalling path. Play
// starts on it at once, and latest-wins packets move to the lane while each end
// hears the other there. Half a second of silence moves them back, and a lane that
// cannot open, or stays silent, is tried again later.
//
// There is no STUN or TURN server: the client calls the server's port, as it does
// for TCP. Only a client that netsync has welcomed is offered a lane, and the
// server sends game data only to an address that has answered a challenge.
// docs/reference/datagrams.md has the signals.
package rtc

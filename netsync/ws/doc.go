// Package ws carries netsync's packets over WebSockets, one binary message a
// packet. A server calls [Accept] in an HTTP handler and a client calls [Dial],
// natively or in a browser. Both get a [Conn], which is a [netsync.Link].
//
// A game loop must never wait for a socket, so no method of a Conn blocks. What
// has arrived waits in a bounded queue for Receive. What the network cannot take
// yet waits in another, and a peer that lets that one fill up is cut off.
//
// A netsync server belongs to one goroutine and HTTP handlers run on many, so
// pass each accepted Conn to the game loop through a channel.
package ws

// Package netsync replicates a game's objects from a server to its clients.
//
// Declare each kind of object once, as a plain struct, in a schema that both
// sides share:
//
//	type Crate struct {
//		X, Y float64 `net:"step=0.0625,lerp"`
//		Loot string  `net:"to=owner"`
//	}
//
//	var schema netsync.Schema
//	var crates = netsync.Register[Crate](&schema, "crate", netsync.Transferable)
//
// The server spawns and sets objects, and each client draws them:
//
//	crate, err := crates.Spawn(server, Crate{Y: 10})
//	err = crate.Set(Crate{Y: 11})
//
//	for crate := range crates.All(client) {
//		draw(crate.View())
//	}
//
// # Four ideas
//
// It is passive. It starts no goroutine, reads no clock and opens no socket. You
// give a [Server] or a [Client] its [Link]s and call Update with the time, and
// callbacks run only inside your calls. Package ws has a link for WebSockets, and
// package simnet has bad networks on virtual time.
//
// State, not history. Each tick a client is sent the difference between what it
// should see and what it is known to have. Spawning, despawning, joining late and
// entering a [Prefab.Scope] are all that one operation. An [Event] is for what
// happens and is gone.
//
// Owner is not authority. The owner is a player or nobody, and changes by
// [Object.Request]. The authority writes the state: the server, or with
// [OwnerWrites] the owner. A [Rule] opens each such power; by default clients
// only watch.
//
// Each connection has a [Role] for each object, which decides the fields that it
// is sent and tells its [Hooks] what to build.
//
// # Three timelines
//
// [Object.State] and [Prefab.All] are the newest that has arrived, for rules.
// [Object.View] and, with [OnView], [Prefab.InView] are a little behind that, for
// drawing smoothly. An [Input] is stamped ahead of the server, and [Predict] shows
// the player's own objects there.
//
// # Fields
//
// Every exported field is synced: bools, integers, floats, strings, and structs,
// arrays and slices of them, or any type with MarshalBinary and UnmarshalBinary.
// A `net` tag takes these options, and applies to all that is inside its field:
//
//	step=0.01         round a float to a multiple of this
//	angle=4096        a float is radians, rounded to this many steps a turn
//	lerp              View interpolates the number, in a slice too
//	init              initial data: fixed at the spawn
//	to=owner+creator  only these roles are sent it; the others see zero
//	-                 not synced
//
// A float with lerp and a step or an angle is taken to be motion. It is predicted
// from its past and costs two or three bits a tick. Any other field costs nothing
// until it changes.
//
// # The source
//
// A file's name says whose it is. The two halves never refer to each other, but in
// offline.go, which joins them. What they share calls into a half only through side, in
// shared_node.go. A test holds them to that.
//
//	server.go           the tick: follow one from runTick
//	server_join         a newcomer: greeting, password, admission, coming back
//	server_connection   a link's life, and its packets in
//	server_messages     what is in those, and inputs
//	server_objects      spawns, writes and ends, and a player's quota
//	server_ownership    requests, and what a leaver leaves
//	server_events       events, until the end of the tick
//	server_publish      when a state goes out
//	server_scope        who is sent what
//	server_order        the rows that cannot wait for a frame
//	server_send         frames out
//
//	client.go           the frame: follow one from Update
//	client_receive      packets in
//	client_objects      rows into objects
//	client_ownership    requests and answers
//	client_send         packets out, and an owner's writes
//	client_view         the moment on show, and what waits for it
//	client_input        inputs, and Predict
//
//	shared_schema, shared_event, shared_call, shared_input   what a game declares
//	shared_object, shared_state, shared_hooks                an object, as a game sees it
//	shared_node, shared_table                                where a node keeps them
//	shared_link                                              links, errors and goodbyes
//
// All that can stand alone is in internal, a package each, and the tests are in tests.
package netsync

// Package rollback makes a multiplayer game out of one deterministic step.
//
// A game is a state, an input and a function that advances the first by the second.
// [Define] turns those [Rules] into a server and clients, with prediction, lockstep,
// joining late, eased corrections and replays. The game has no netcode of its own.
//
//	var game = rollback.Define(rollback.Rules[State, Part, Input]{Space: arena, Step: step})
//
//	server, err := game.NewServer(State{}, rollback.ServerConfig{}) // a rooms.Room
//
//	client := game.NewClient(rollback.ClientConfig{Stopwatch: time.Now})
//	client.Connect(link, "")
//	frame, err := client.Update(time.Now(), readInput()) // for each frame drawn
//
// Like netsync, it starts no goroutine and opens no socket, and the caller passes the
// time in. docs/writing-a-game.md builds a game step by step.
//
// # How it works
//
// The server never rolls back and never waits. On each tick it takes the input that each
// player stamped for that tick, or else their last, runs the physics and then the rules.
// So the room is a function of its inputs, and a client that is sent those computes it
// to the last bit. That is [Lockstep].
//
// In [Predict] the client also runs ahead of those confirmed ticks, to the tick that its
// own input will reach the server on, and guesses the others' inputs. When a guess turns
// out wrong it starts a new prediction from the confirmed tick. That one catches up over
// a few frames, in coarse steps if it must, while the old one is still drawn.
// Then they change places, and the difference is eased away in the drawing.
//
// A client cannot always be exact: its build may round differently, or the room may be
// too much for its machine or its link. It is then sent the server's state instead, as
// in [Smooth], and predicts from that. It changes over by itself, in both directions.
//
// An exact client has the whole world, so the state can keep no secret from a player.
// Keep secrets in netsync objects beside it: see [Rules.Schema].
//
// # Reading the source
//
// api.go has the calls. The core is about 1,500 lines, best read in this order:
//
//	world.go, step.go       a tick, and going back to an earlier one
//	server.go               the server's tick
//	client_inputs.go        the exact timeline, which is lockstep
//	timeline.go, predict.go the rollback itself
//	ease.go                 hiding it
//
// budget.go and promote.go make that cheap. The files with "state" in their names, and
// follow.go, are for clients that are not exact.
package rollback

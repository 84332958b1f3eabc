// Package replay saves games as they are played, and plays them back.
//
// A file holds states, not just inputs: the server's room on every tick and,
// if a player made it, what that player did and saw. Playing it back runs no
// physics, so it looks the same on any machine and in any later release.
//
// A [Recorder] writes a file and [Open] reads one. A [Playback] is a position
// in it, with the controls of a video player and no display.
//
// A file shows one sync mode at most. [File.Play] computes the others: a server
// that simulates nothing sends the recorded states to a real player, over a
// simulated network.
package replay

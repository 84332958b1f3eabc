// Package rooms runs many netsync rooms behind one HTTP handler, and keeps a
// client connected to one of them.
//
// On the server, a room opens when its first player arrives, ticks on a goroutine
// of its own, and is dropped when it has been empty for a while:
//
//	http.Handle("/ws/{room}", rooms.NewHandler(rooms.Config{
//		Open: func(name string) (rooms.Room, error) { return netsync.NewServer(schema, config), nil },
//	}))
//
// The client dials without blocking a frame, redials after a lost link, and comes
// back as the same player:
//
//	room := rooms.Dial(rooms.DialConfig{URL: "ws://localhost:7000/ws/den"},
//		func(link netsync.Link, token string) *netsync.Client {
//			return netsync.NewClient(schema, link, netsync.ClientConfig{Token: token})
//		})
//	for range frames {
//		room.Update(time.Now())
//		draw(room.Client(), room.Status())
//	}
//
// A browser build has only the client, and does not link net/http.
package rooms

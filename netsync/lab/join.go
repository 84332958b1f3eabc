package lab

import (
	"strings"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/rooms"
)

// A remote is the screen of one player, on a real server.
type remote[S any, B, I comparable] struct {
	stage   plainStage[S, B, I]
	client  *rollback.Client[S, B, I]
	session *rooms.Session[*netsync.Client]
	frame   *rollback.Frame[S, B]
}

// join dials a room, whose address may be the link that serve prints.
func (config Config[S, B, I]) join(game *rollback.Game[S, B, I], room string) *remote[S, B, I] {
	url := strings.Replace(room, "http", "ws", 1)
	if !strings.Contains(room, "://") {
		url = "ws://" + room
	}
	client := game.NewClient(rollback.ClientConfig{Stopwatch: time.Now})
	session := rooms.Dial(rooms.DialConfig{URL: url}, client.Connect)
	return &remote[S, B, I]{plainStage[S, B, I]{Config: config}, client, session, new(rollback.Frame[S, B])}
}

func (r *remote[S, B, I]) Close() { r.session.Close() }

func (r *remote[S, B, I]) Draw(c *gui.Canvas) gui.Screen {
	r.stage.measure(r.frame.Bounds)
	arena := fit(c.Bounds, r.stage.size().X/r.stage.size().Y)
	r.stage.read(c, c.Bounds, r.frame)
	r.stage.send(r.client, r.frame)
	r.session.Update(c.Now)
	r.frame, _ = r.client.Update(c.Now, r.stage.input) // the session dials again if the link is lost

	c.Fill(c.Bounds, picture.Surround)
	c.Fill(arena, picture.Background)
	c.Layer(arena)
	r.stage.Draw(c, Pane[S, B]{Camera: r.stage.Camera(arena), Frame: r.frame})
	c.Layer(c.Bounds)
	if status := r.session.Status(); status.State != rooms.Playing {
		c.Banner(c.Bounds, r.stage.Title, status.String(), false)
	} else if r.frame.Status != "" {
		c.Messages(c.Bounds, new(gui.Toast), []gui.Notice{{Text: r.frame.Status}})
	}
	return r
}

package world

import (
	"fmt"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// The first release's clients have no maps and no planks. They can play every
// scene that has no map.

func (w *World) isOld(id rules.PlayerID) bool { return rules.MapParts.Lacks(w.server, id) }

// tellOldClients turns them away from a map before they are sent a frame of it,
// and tells each, once, if there are props that it cannot draw.
func (w *World) tellOldClients() {
	unseen := slices.IndexFunc(w.placed, func(b rules.Body) bool { return !b.Kind.Released() })
	if w.current.Map == nil && unseen < 0 {
		return
	}
	for _, id := range slices.Clone(w.server.Players()) {
		switch p := w.players[id]; {
		case p == nil || !w.isOld(id):
		case w.current.Map != nil:
			w.server.Kick(id, fmt.Sprintf("this room is playing the map %q, and your Boxfall is too old for maps: update it, or join from a browser", w.current.Name()))
		case !p.toldOld:
			p.toldOld = true
			text := fmt.Sprintf("this room has a %v, which your Boxfall is too old to show: update it", w.placed[unseen].Kind)
			w.logError(rules.Notices.Send(w.room, netsync.ToPlayer(id), rules.Notice{Text: text}))
		}
	}
}

package world

import (
	"fmt"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// scopeMargin is how far beyond a player's view things are sent, at least. It covers
// the longest prop, and what a pan reveals during a round trip.
const scopeMargin = 400

// onLook sets what a player is sent. Until they say, it is everything.
func (w *World) onLook(p *player, look rules.Look) error {
	if kbps := w.config.MaxKbps; kbps > 0 && look.Unsynced && !p.unsynced {
		text := fmt.Sprintf("This server sends at most %d kbit/s: news that it holds back adds to the drift", kbps)
		w.logError(rules.Notices.Send(w.room, netsync.ToPlayer(p.id), rules.Notice{Text: text}))
	}
	p.unsynced = look.Unsynced
	if w.feed.hidesPoses(p.id) {
		return nil
	}

	near, sent := look.View.Grow(rules.BoxSize), look.View.Grow(scopeMargin)
	seesAll := near.Contains(w.level.Arena.Min) && near.Contains(w.level.Arena.Max)
	if look.Unsynced || look.View == (rules.Rect{}) || seesAll {
		// With no rule, the player shares one encoding with all the others.
		rules.Boxes.Scope(w.server, p.id, nil)
		rules.Blocks.Scope(w.server, p.id, nil)
		return nil
	}
	rule := regionRule(near, sent)
	rules.Boxes.ScopeRegions(w.server, p.id, rule)
	rules.Blocks.ScopeRegions(w.server, p.id, rule)
	return nil
}

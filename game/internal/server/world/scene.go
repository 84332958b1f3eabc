package world

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// A scene is the progress of the scene that is playing.
type scene struct {
	next    *rules.Scene // to start on the coming tick
	rate    float64      // boxes a second
	random  *rand.Rand
	started rules.Tick
	spawned int
}

// Start starts the configured scene afresh on the next tick. Clients that have
// joined by then see all of it, which a comparison with sync off needs.
func (w *World) Start() { w.scene.next = &w.config.Settings.Scene }

// playScene starts a scene if one is waiting, and spawns the boxes that are due.
func (w *World) playScene() {
	if w.scene.next != nil {
		w.startScene(*w.scene.next)
	}
	s := &w.scene
	// Counting from the start, with no running remainder, keeps any rate exact.
	for elapsed := float64(w.server.Tick() - s.started); s.rate > 0 && float64(s.spawned)*rules.TickRate <= elapsed*s.rate; s.spawned++ {
		at := w.level.Drop(s.random)
		pose := rules.Pose{X: at.X, Y: at.Y, Angle: s.random.Float64() * 2 * math.Pi}
		if hue := rules.Hue(s.random.UintN(256)); w.admitBox(netsync.Nobody, at) == nil {
			w.spawn(rules.Body{Def: rules.KindBox.Def(), Hue: hue, Pose: pose})
		}
	}
}

func (w *World) startScene(which rules.Scene) {
	settings := w.config.Settings
	if which != settings.Scene {
		settings.Scene = which
		settings.SpawnRate = settings.Room().Level().SpawnRate
	}
	w.scene = scene{rate: settings.SpawnRate, random: rand.New(rand.NewPCG(settings.Seed, 0)), started: w.server.Tick()}

	if settings.Scene = which; which != w.current.Scene {
		w.placed = nil
	}
	w.setRoom(settings, w.current.Round+1)

	w.clear(true)
	for _, prop := range w.level.Props {
		w.spawn(prop)
	}
	w.standPlaced()
}

// setRoom tells the players of a scene and its level.
func (w *World) setRoom(settings rules.Settings, round uint32) {
	w.current = settings.Room()
	w.current.Round, w.current.Pace, w.level = round, w.room.State().Pace, w.current.Level()
	w.snap.Room.Map = w.current.Map // so that rooms share it, and none decodes it again
	w.logError(errors.Join(w.room.Set(w.current), w.current.Publish(w.server)))
}

// commandsPerSecond bounds the master's powers, since each rebuilds the room.
const commandsPerSecond = 4

func (w *World) mayCommand(p *player, what string) error {
	switch {
	case p.id != w.server.Master():
		return fmt.Errorf("only the master can %s", what)
	case !w.allow(p.commands):
		return fmt.Errorf("too fast: the limit is %d commands a second", commandsPerSecond)
	}
	return nil
}

func (w *World) onClear(p *player, _ rules.Clear) error {
	if err := w.mayCommand(p, "clear the boxes"); err != nil {
		return err
	}
	w.clear(false)
	return nil
}

func (w *World) onSceneChange(p *player, change rules.SceneChange) error {
	if err := w.mayCommand(p, "change or reset the scene"); err != nil {
		return err
	}
	if change.Scene == rules.Custom && w.config.Settings.Map == nil {
		change.Scene = change.Scene.Next()
	}
	if !w.config.Settings.Has(change.Scene) {
		return errors.New("there is no such scene")
	}
	w.scene.next = &change.Scene
	return nil
}

package world

import (
	"errors"
	"fmt"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// Start starts the scene afresh on the next tick. Clients that have joined by then
// see all of it, which a comparison with sync off needs.
func (w *World) Start() { w.starting = true }

// settings returns those of a scene. Only the configured one has the configured spawn rate.
func (w *World) settings(scene rules.Scene) rules.Settings {
	s := w.config.Settings
	if s.Scene != scene {
		s.Scene = scene
		s.SpawnRate = s.Room().Level().SpawnRate
	}
	return s
}

// rooms returns each scene that the room can play.
func (w *World) rooms() (all []rules.Room) {
	for scene := rules.Sandbox; w.config.Settings.Has(scene); scene = scene.Next() {
		if all = append(all, w.settings(scene).Room()); scene == rules.Custom {
			break
		}
	}
	return all
}

func (w *World) startScene() {
	w.Flush()
	settings := w.settings(w.scene)
	command(w, rules.Starts, settings.Start(w.builds.of(settings.Room())))
	w.starting = false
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
	command(w, rules.Sweeps, rules.Clear{})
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
	w.scene, w.starting = change.Scene, true
	return nil
}

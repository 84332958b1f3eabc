package lab

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/typed"
)

// Settings are all that it takes to set up an experiment again.
type Settings struct {
	experiment.Settings
	Room rules.Settings // the scene; its Seed gives way to the experiment's
}

// DefaultSettings returns those of the first lesson, in the sandbox.
func DefaultSettings() Settings {
	return Settings{Lessons[0].Apply(experiment.Default()), rules.DefaultSettings(rules.Sandbox)}
}

// Validate returns an error that names what is wrong with the settings.
func (s Settings) Validate() error { return errors.Join(s.Room.Validate(), s.Settings.Validate()) }

// Table has the flags of "boxfall lab", which are also the parameters of its address.
var Table experiment.Table[Settings] = func(s *Settings) []experiment.Setting {
	return slices.Concat([]experiment.Setting{
		experiment.LessonRow(&s.Settings, Lessons),
		{Name: "map", Get: func() string { return "" }, Set: s.setMap}, // it has no flag, and so no help
		{
			Name: "scene", Help: "the `scene`: " + rules.SceneNames() + ", or the file of a Tiled map (.tmx or .tmj)",
			Get: func() string { return s.Room.Scene.String() }, Set: s.setScene,
		},
		experiment.Value("spawn-rate", "`boxes` a second that the scene spawns, in place of its own", &s.Room.SpawnRate, typed.Number),
		experiment.Value("lifetime", "the `time` that a box lasts; 0 for ever", &s.Room.Lifetime, typed.Duration),
		experiment.Value("width", "the arena's width in `pixels`; a map has its own", &s.Room.Width, typed.Whole[int]),
	}, experiment.Rows(&s.Settings))
}

func (s *Settings) setScene(name string) error {
	scene, err := rules.ParseScene(name)
	if s.Room.Map != nil && strings.EqualFold(name, rules.Custom.String()) {
		scene, err = rules.Custom, nil
	}
	custom := s.Room.Map
	s.Room = rules.DefaultSettings(scene)
	if s.Room.Map = custom; err != nil {
		return err
	}
	level := s.Room.Room().Level()
	if s.Room.SpawnRate = level.SpawnRate; level.Lifetime != nil {
		s.Room.Lifetime = *level.Lifetime
	}
	return nil
}

func (s *Settings) setMap(text string) error {
	data, _ := base64.RawURLEncoding.DecodeString(text) // what is cut short is no map
	if s.Room.Map = rules.DecodeMap(string(data)); s.Room.Map.Err() != nil {
		return fmt.Errorf("the map cannot be played: %w", s.Room.Map.Err())
	}
	return nil
}

// EncodeWithMap is Table.Encode with the custom map, which is too long for an address
// bar. An exported page holds this query, and its links then say scene=map.
func EncodeWithMap(s Settings) string {
	if s.Room.Map == nil {
		return Table.Encode(s)
	}
	return Table.Encode(s) + "&map=" + base64.RawURLEncoding.EncodeToString([]byte(s.Room.Map.Data()))
}

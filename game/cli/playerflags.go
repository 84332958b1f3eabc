package cli

import (
	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// playerFlags are --name, --password and --sync.
type playerFlags struct {
	name     string
	password func() string
	mode     player.Mode
}

func addPlayerFlags(flags *pflag.FlagSet, mode player.Mode) *playerFlags {
	f := &playerFlags{mode: mode}
	flags.StringVar(&f.name, "name", "", "the `name` that other players see")
	f.password = addPasswordFlag(flags)
	flags.Var(&f.mode, "sync", "how to follow the server: "+player.ModeNames(", "))
	return f
}

func (f *playerFlags) config() (player.Config, error) {
	name, err := rules.CleanName(f.name)
	if err != nil {
		return player.Config{}, usageError{err}
	}
	return player.Config{Hello: rules.Hello{Name: name}, Password: f.password(), Mode: f.mode}, nil
}

//go:build !js

package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/server/store"
)

func copyWorldCommand() command {
	return command{
		name:    "copy-world",
		operand: "FILE",
		summary: "copy saved rooms to a database, or out of a damaged file",
		about: `
It never writes to FILE, and leaves alone any room that the other world has already.
From a damaged file it copies every room that is whole.

  boxfall copy-world friends.db --to postgres://boxfall@db.example.com/boxfall
  boxfall copy-world damaged.db --to recovered.db`,
		setup: func(flags *pflag.FlagSet) action {
			to := flags.String("to", "", "the `world` to copy to: a file, or a postgres:// address")
			return func(_ context.Context, call call) error {
				if *to == "" {
					return usagef("copy-world needs --to")
				}
				copied, err := store.Copy(call.operand, *to)
				if err != nil {
					return err
				}
				if copied.Damage != nil {
					fmt.Fprintf(call.stdout, "%s: %v. A room may lack its last edits, and one that was emptied may be back.\n", call.operand, copied.Damage)
				}
				for _, room := range copied.Skipped {
					fmt.Fprintf(call.stdout, "Skipped %q, which the other world has already or is playing.\n", room)
				}
				_, err = fmt.Fprintf(call.stdout, "Rooms copied: %d\n", copied.Rooms)
				return err
			}
		},
	}
}

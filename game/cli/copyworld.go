//go:build !js

package cli

import (
	"context"
	"fmt"

	"github.com/boxfall/boxfall/game/internal/server/store"
)

const aboutCopyWorld = `
It never writes to FILE, and leaves alone any room that the other world has already.
From a damaged file it copies every room that is whole.

  boxfall copy-world friends.db --to postgres://boxfall@db.example.com/boxfall
  boxfall copy-world damaged.db --to recovered.db`

func runCopyWorld(_ context.Context, c *call) error {
	to := c.String("to", "", "the `world` to copy to: a file, or a postgres:// address")
	if err := c.parse(aboutCopyWorld); err != nil {
		return err
	}
	if *to == "" {
		return usagef("copy-world needs --to")
	}
	copied, err := store.Copy(c.Arg(0), *to)
	if err != nil {
		return err
	}
	if copied.Damage != nil {
		fmt.Fprintf(c.stdout, "%s: %v. A room may lack its last edits, and one that was emptied may be back.\n", c.Arg(0), copied.Damage)
	}
	for _, room := range copied.Skipped {
		fmt.Fprintf(c.stdout, "Skipped %q, which the other world has already or is playing.\n", room)
	}
	_, err = fmt.Fprintf(c.stdout, "Rooms copied: %d\n", copied.Rooms)
	return err
}

package cli

import (
	"cmp"
	"os"

	"github.com/spf13/pflag"
)

// passwordVariable keeps a password out of the process list and the shell's history.
const passwordVariable = "BOXFALL_PASSWORD"

// addPasswordFlag adds --password, once, since a host is a server and a player
// both. The variable is not the flag's default, which help would print.
func addPasswordFlag(flags *pflag.FlagSet) (password func() string) {
	if flags.Lookup("password") == nil {
		flags.String("password", "", "the server's `password` (default: $"+passwordVariable+")")
	}
	return func() string {
		return cmp.Or(flags.Lookup("password").Value.String(), os.Getenv(passwordVariable))
	}
}

package lab

import (
	"errors"
	"os"
	"syscall/js"

	"github.com/boxfall/boxfall/netsync/rollback"
)

// address returns the settings that the page was exported with, and then its own query.
func address() (exported, query string) {
	return os.Getenv("EXPERIMENT"), js.Global().Get("location").Get("search").String()
}

// setAddress puts the settings in the address bar.
func setAddress(query string) {
	defer func() { _ = recover() }() // a sandboxed frame has no history, and the lab needs none
	js.Global().Get("history").Call("replaceState", nil, "", "?"+query)
}

func exportSite(string, string, []string, string) error {
	return errors.New("a browser cannot export a site")
}

func (Config[S, B, I]) serve(*rollback.Game[S, B, I], string) error {
	return errors.New("a browser cannot host")
}

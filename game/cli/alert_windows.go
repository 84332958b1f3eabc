package cli

import (
	"github.com/inconshreveable/mousetrap"
	"golang.org/x/sys/windows"
)

// alerter returns a message box if Explorer started the program. Its console is
// then gone, or goes with it, before anybody can read an error there.
func alerter() func(text string) {
	if !mousetrap.StartedByExplorer() {
		return nil
	}
	return func(text string) {
		if message, err := windows.UTF16PtrFromString(text); err == nil {
			_, _ = windows.MessageBox(0, message, windows.StringToUTF16Ptr("Boxfall"), windows.MB_ICONERROR) // there is nowhere else to report
		}
	}
}

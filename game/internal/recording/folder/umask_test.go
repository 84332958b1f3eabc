//go:build unix

package folder

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestFilesFollowTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	for _, umask := range []int{0o077, 0o002} {
		syscall.Umask(umask)
		dir := t.TempDir()
		must(t, draft(t, dir, "text").Commit())
		for _, name := range []string{"a.txt", ledgerName} {
			info, err := os.Stat(filepath.Join(dir, name))
			must(t, err)
			if got := info.Mode().Perm(); got != os.FileMode(0o666&^umask) {
				t.Errorf("under the umask %03o, %s has the mode %03o", umask, name, got)
			}
		}
	}
}

package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// CreateNew makes a file in dir that is named for a label and the time, and touches
// no file that is there.
func CreateNew(dir, label, extension string, now time.Time) (*os.File, error) {
	stem := filepath.Join(dir, label+now.Format("-20060102-150405"))
	for n, path := 2, stem; ; n++ {
		file, err := os.OpenFile(path+extension, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		path = fmt.Sprintf("%s-%d", stem, n)
	}
}

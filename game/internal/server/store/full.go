//go:build !js

package store

import (
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// diskFull lists the errors of a write for which there is no space.
func diskFull() []syscall.Errno {
	if runtime.GOOS == "windows" {
		// ERROR_HANDLE_DISK_FULL, ERROR_DISK_FULL, ERROR_FILE_TOO_LARGE, ERROR_DISK_QUOTA_EXCEEDED
		return []syscall.Errno{39, 112, 223, 1295}
	}
	return []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}
}

// IsDiskFull reports whether a write failed for want of space. It compares text,
// since bbolt passes some errors on as text only.
func IsDiskFull(err error) bool {
	return slices.ContainsFunc(diskFull(), func(full syscall.Errno) bool { return strings.Contains(err.Error(), full.Error()) })
}

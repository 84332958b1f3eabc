//go:build !js

package window

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/boxfall/boxfall/game/internal/recording/folder"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/ui/window/hud"
	"github.com/boxfall/boxfall/game/internal/ui/window/viewer"
	"github.com/boxfall/boxfall/netsync/lab/gui"
)

// save writes to the current folder.
func save(label, extension string, data []byte) (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	file, err := folder.CreateNew(dir, label, extension, time.Now())
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return file.Name(), err
}

const localAdvice = "This address works only on this machine. To let others in, host with --addr :7420, or switch that on in the menu."

// Replay opens a window on a recording, and returns when it is closed or ctx ends.
func Replay(ctx context.Context, file *replay.File, name string) error {
	return run(ctx, viewer.New(file), "Boxfall replay: "+name, gui.Centred(1120, 630+hud.HeaderHeight+viewer.TimelineHeight+gui.FooterHeight))
}

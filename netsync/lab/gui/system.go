package gui

// A System is what a screen may ask of the desktop or the browser. The zero
// value, which tests use, can do nothing.
type System struct {
	// toggleFullScreen is nil where there is no full screen, as on an iPhone.
	toggleFullScreen func()
	// Copy puts text on the clipboard, and delivers the result. It does not block.
	Copy func(text string) <-chan error
	// Pasted returns the clipboard's text. It is set wherever the input can ask to paste.
	Pasted func() (string, error)
	// Save keeps data as a new file whose name has the label, the time and the
	// extension, and says where. It may wait for a disk.
	Save func(label, extension string, data []byte) (where string, err error)
}

// Saved words the result of a system's save.
func Saved(where string, err error) string {
	if err != nil {
		return "Not saved: " + err.Error()
	}
	return "Saved " + where
}

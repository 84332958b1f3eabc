//go:build !js

package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// object is a JSON object on its way to a browser.
type object map[string]any

// A bidi is a connection that speaks WebDriver BiDi (https://w3c.github.io/webdriver-bidi/),
// the one protocol that drives both Chromium and Firefox.
type bidi struct {
	conn    *websocket.Conn
	lastID  int
	replies chan message

	mu      sync.Mutex
	console []string // errors, and all that Go writes, such as a panic
}

type message struct {
	ID             int
	Type, Method   string
	Error, Message string
	Result         json.RawMessage
	Params         struct{ Level, Method, Text string }
}

func dialBiDi(url string) (*bidi, error) {
	conn, response, err := new(websocket.Dialer).Dial(url, nil)
	if err != nil {
		return nil, err
	}
	b := &bidi{conn: conn, replies: make(chan message, 16)}
	go b.read()
	return b, response.Body.Close()
}

func (b *bidi) read() {
	defer close(b.replies)
	for {
		var m message
		switch err := b.conn.ReadJSON(&m); {
		case err != nil:
			return
		case m.Type != "event":
			b.replies <- m
		case m.Method == "log.entryAdded" && (m.Params.Level == "error" || m.Params.Method == "log"):
			b.mu.Lock()
			b.console = append(b.console, m.Params.Text)
			b.mu.Unlock()
		}
	}
}

// call runs a command, and decodes its result into result unless that is nil.
func (b *bidi) call(method string, params object, result any) error {
	b.lastID++
	if err := b.conn.WriteJSON(object{"id": b.lastID, "method": method, "params": params}); err != nil {
		return err
	}
	for timeout := time.After(patience); ; {
		select {
		case m, ok := <-b.replies:
			switch {
			case !ok:
				return errors.New("the browser has gone")
			case m.ID != b.lastID: // the answer to a call that timed out
			case m.Type == "error":
				return fmt.Errorf("%s: %s: %s", method, m.Error, m.Message)
			case result == nil:
				return nil
			default:
				return json.Unmarshal(m.Result, result)
			}
		case <-timeout:
			return fmt.Errorf("%s: no answer", method)
		}
	}
}

// takeConsole returns what has reached the console since it was last called.
func (b *bidi) takeConsole() (lines []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	lines, b.console = b.console, nil
	return lines
}

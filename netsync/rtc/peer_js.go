package rtc

import (
	"context"
	"errors"
	"sync"
	"syscall/js"
)

// maxQueued is how many bytes may wait in the browser, whose count leaves out
// those in flight.
const maxQueued = 4 * maxDatagram

// A peer is the client's end of a lane, made with the browser's own API.
type peer struct {
	connection, channel js.Value
	listener            js.Func
	lane                *lane
}

type object = map[string]any // as syscall/js takes one

var channelEvents = []string{"open", "message", "close"}

func newCaller(l *lane) (*peer, error) {
	constructor := js.Global().Get("RTCPeerConnection")
	if !constructor.Truthy() {
		return nil, errors.New("this browser has WebRTC switched off")
	}
	p := &peer{lane: l}
	if err := try(func() {
		p.connection = constructor.New()
		p.channel = p.connection.Call("createDataChannel", "", object{"negotiated": true, "id": 0, "ordered": false, "maxRetransmits": 0})
	}); err != nil {
		return nil, err
	}
	bytes := js.Global().Get("Uint8Array")
	l.send = func(packet []byte) {
		if p.channel.Get("bufferedAmount").Int() < maxQueued {
			message := bytes.New(len(packet))
			js.CopyBytesToJS(message, packet)
			_ = try(func() { p.channel.Call("send", message) }) // a failure is one more lost datagram
		}
	}
	open := sync.OnceFunc(func() { close(l.opened) })
	p.listener = js.FuncOf(func(_ js.Value, args []js.Value) any {
		switch event := args[0]; event.Get("type").String() {
		case "open":
			open()
		case "close":
			l.end(errEnded)
		default:
			if data := event.Get("data"); data.Type() == js.TypeObject {
				message := bytes.New(data)
				packet := make([]byte, message.Length())
				js.CopyBytesToGo(packet, message)
				l.arrive(packet)
			}
		}
		return nil
	})
	p.channel.Set("binaryType", "arraybuffer")
	for _, event := range channelEvents {
		p.channel.Call("addEventListener", event, p.listener)
	}
	return p, nil
}

func (p *peer) offer() (credentials, error) {
	if err := p.await("setLocalDescription"); err != nil {
		return credentials{}, err
	}
	return credentialsIn(p.connection.Get("localDescription").Get("sdp").String())
}

// call starts to connect to the server that has answered, at each of the hosts.
func (p *peer) call(theirs signal, hosts []string) error {
	if err := p.await("setRemoteDescription", object{"type": "answer", "sdp": theirs.description()}); err != nil {
		return err
	}
	for i, host := range hosts {
		// A browser may refuse a name, and still reach the server by the other candidate.
		_ = p.await("addIceCandidate", object{"candidate": candidate(i, host, theirs.port), "sdpMid": "0"})
	}
	return nil
}

func (p *peer) close() {
	for _, event := range channelEvents {
		p.channel.Call("removeEventListener", event, p.listener)
	}
	p.listener.Release()
	p.connection.Call("close")
}

// await calls a method of the connection, and waits for its promise.
func (p *peer) await(method string, args ...any) error {
	outcome := make(chan error, 1)
	var settle js.Func
	settle = js.FuncOf(func(_ js.Value, args []js.Value) any {
		settle.Release()
		if reason := args[0].Index(0).Get("reason"); reason.Truthy() {
			outcome <- js.Error{Value: reason}
		}
		close(outcome)
		return nil
	})
	if err := try(func() {
		js.Global().Get("Promise").Call("allSettled", []any{p.connection.Call(method, args...)}).Call("then", settle)
	}); err != nil {
		settle.Release()
		return err
	}
	select {
	case err := <-outcome:
		return err
	case <-p.lane.ctx.Done():
		return context.Cause(p.lane.ctx)
	}
}

// try turns what a browser throws into an error.
func try(call func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = thrown
		default:
			panic(thrown)
		}
	}()
	call()
	return nil
}

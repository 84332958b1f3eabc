//go:build js

package main

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
	"syscall/js"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
	"github.com/boxfall/boxfall/game/internal/ui/window"
)

// A page is the other side of assets/web/page.js. It covers the canvas while it
// has something to ask or to say.
type page struct{ script, location js.Value }

func thisPage() page { return page{js.Global().Get("boxfall"), js.Global().Get("location")} }

func (p page) query() string { return p.location.Get("search").String() }

// parameter returns a value from the query, by its name in any letter case.
func (p page) parameter(name string) string {
	values, _ := url.ParseQuery(strings.ToLower(strings.TrimPrefix(p.query(), "?"))) // it keeps the pairs that it can read
	return values.Get(name)
}

// experiment returns the query that the lab was exported with, if this is the lab.
func (p page) experiment() (string, bool) {
	query := p.script.Get("lab")
	return query.String(), !query.IsUndefined()
}

// await gives the page a callback, and returns its arguments once it is called.
func (p page) await(method string, args ...any) []js.Value {
	answer := make(chan []js.Value, 1)
	callback := js.FuncOf(func(_ js.Value, args []js.Value) any {
		answer <- args
		return nil
	})
	defer callback.Release()
	p.script.Call(method, append(args, callback)...)
	return <-answer
}

// ask waits until the player has pressed Play with a good room name. The server
// is the page's own, which is also how a page under https comes to use wss.
func (p page) ask() window.Entry {
	for {
		form := p.await("onGreeting")[0]
		address, err := p.address(form.Get("room").String())
		if err == nil {
			return window.Entry{Address: address, Name: form.Get("name").String(), Password: form.Get("password").String()}
		}
		p.script.Call("retry", err.Error(), false)
	}
}

// address reads the Room field, which holds a name or a link.
func (p page) address(room string) (session.Address, error) {
	here, err := session.ParseAddress(p.location.Get("origin").String())
	if err != nil {
		return here, err
	}
	here.HostKey = p.script.Call("hostKey").String()
	link := session.FindLink(room)
	if link == "" {
		here.Room, err = roomname.Clean(room)
		return here, err
	}
	there, err := session.ParseAddress(link)
	if err == nil && there.Host != here.Host {
		// The password that was typed here is not for that server.
		p.confirm("That link is to another server, "+there.Host, "Go there")
		p.location.Call("assign", there.HostLink())
		err = errors.New("that link is to another server")
	}
	here.Room, here.HostKey = there.Room, cmp.Or(there.HostKey, here.HostKey)
	return here, err
}

// moves returns the rooms that the browser's Back and Forward lead to.
func (p page) moves() <-chan string {
	rooms := make(chan string, 1)
	p.script.Call("onMove", js.FuncOf(func(_ js.Value, args []js.Value) any {
		select {
		case <-rooms: // only the newest counts
		default:
		}
		rooms <- args[0].String()
		return nil
	}))
	return rooms
}

// hidden returns a channel that pulses while the tab is hidden.
func (p page) hidden() <-chan struct{} {
	pulses := make(chan struct{})
	p.script.Call("whileHidden", js.FuncOf(func(js.Value, []js.Value) any {
		select {
		case pulses <- struct{}{}:
		default:
		}
		return nil
	}))
	return pulses
}

// entered shows the game, and puts its room in the address bar.
func (p page) entered(a session.Address) {
	p.script.Call("setRoom", a.Room, a.Link())
	p.uncover()
}

// confirm shows a problem, and waits for the player to go on regardless.
func (p page) confirm(problem, button string) { p.await("stop", problem, button) }

func (p page) uncover()              { p.script.Call("uncover") }
func (p page) setQuery(query string) { p.script.Call("setQuery", query) }

// retry shows what went wrong, and the form again.
func (p page) retry(s session.Status) { p.script.Call("retry", s.Err.Error(), s.WantsPassword()) }

// fail shows what went wrong, and offers to reload.
func (p page) fail(why error) { p.script.Call("fail", why.Error()) }

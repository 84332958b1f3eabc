//go:build js

package main

import (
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
		address, err := session.ParseAddress(p.location.Get("origin").String())
		if err == nil {
			address.Room, err = roomname.Clean(form.Get("room").String())
		}
		if err == nil {
			return window.Entry{Address: address, Name: form.Get("name").String(), Password: form.Get("password").String()}
		}
		p.script.Call("retry", err.Error(), false)
	}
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

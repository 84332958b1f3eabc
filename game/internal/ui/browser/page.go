//go:build js

package main

import (
	"syscall/js"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A page is the other side of assets/web/page.js. It covers the canvas while it
// has something to ask or to say.
type page struct{ script, location js.Value }

func thisPage() page { return page{js.Global().Get("boxfall"), js.Global().Get("location")} }

func (p page) address() string {
	return p.location.Get("origin").String() + p.location.Get("pathname").String()
}
func (p page) query() string { return p.location.Get("search").String() }

// experiment returns the query that the lab was exported with, if this is the lab.
func (p page) experiment() (string, bool) {
	query := p.script.Get("lab")
	return query.String(), !query.IsUndefined()
}

// greeting waits until the player has pressed Play.
func (p page) greeting() rules.Hello {
	answer := make(chan rules.Hello, 1)
	callback := js.FuncOf(func(_ js.Value, args []js.Value) any {
		answer <- rules.Hello{Name: args[0].Get("name").String(), Password: args[0].Get("password").String()}
		return nil
	})
	defer callback.Release()
	p.script.Call("onGreeting", callback)
	return <-answer
}

func (p page) uncover()              { p.script.Call("uncover") }
func (p page) setQuery(query string) { p.script.Call("setQuery", query) }

// retry shows what went wrong, and the form again.
func (p page) retry(why error) { p.script.Call("retry", why.Error()) }

// fail shows what went wrong, for good.
func (p page) fail(why error) { p.script.Call("fail", why.Error()) }

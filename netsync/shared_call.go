package netsync

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/protocol"
)

// A Call is a question, a Q, about objects whose state is a T, and its reply, an R.
// Both travel as events do, but a reply arrives even if its object has gone.
type Call[T, Q, R any] struct {
	questions *Event[T, question[Q]]
	replies   *Event[T, reply[R]]
}

type question[Q any] struct {
	Number uint64
	Value  Q
}

type reply[R any] struct {
	Number  uint64
	Refused bool
	Gone    bool // the object went before the question came
	Reason  string
	Value   R
}

// RegisterCall adds a call to a prefab's schema. Q and R are declared as a prefab's
// state is. With OwnerOnly no other client may ask. It panics on a mistake.
func RegisterCall[Q, R, T any](p *Prefab[T], name string, rules ...Rule) *Call[T, Q, R] {
	c := &Call[T, Q, R]{RegisterEvent[question[Q]](p, name, rules...), RegisterEvent[reply[R]](p, name+".reply")}
	c.replies.declaration.isReply = true
	c.questions.declaration.refusal = func(n *node, why error) *table {
		replies, number := n.table(c.replies.declaration), draft[question[Q]](n.table(c.questions.declaration)).Number
		*draft[reply[R]](replies) = reply[R]{Number: number, Refused: true, Gone: errors.Is(why, ErrGone), Reason: protocol.CleanReason(why.Error())}
		return replies
	}
	return c
}

// Handle sets how a node answers. The text of an error goes back as a [*Refusal].
func (c *Call[T, Q, R]) Handle(n Node, answer func(on *Object[T], from PlayerID, question Q) (R, error)) {
	if answer == nil {
		c.questions.Handle(n, nil)
		return
	}
	c.questions.Handle(n, func(on *Object[T], from PlayerID, q question[Q]) {
		value, err := answer(on, from, q.Value)
		if err == nil {
			err = c.replies.send(on, ToPlayer(from), reply[R]{Number: q.Number, Value: value})
		}
		if err != nil { // if this cannot be sent either, the caller has gone
			_ = c.replies.send(on, ToPlayer(from), reply[R]{Number: q.Number, Refused: true, Reason: protocol.CleanReason(err.Error())})
		}
	})
}

// Send asks one node about an object. Unless it fails, done runs exactly once, in
// Update or Close: with the reply, or with an error that wraps a [*Refusal],
// [ErrTimeout], [ErrGone] if the object went before the question reached the server, or
// the cause that ended the connection. A call that has timed out may still have been acted on. The server
// answers its own at once.
func (c *Call[T, Q, R]) Send(on *Object[T], to Target, value Q, timeout time.Duration, done func(R, error)) error {
	o, n := &on.core, on.core.table.node
	callee, err := o.resolve(to)
	if err != nil {
		return o.wrap("call", err)
	}
	replies := n.table(c.replies.declaration)
	if replies.handler == nil {
		replies.handler = func(_ *object, from PlayerID) { n.settleCall(replies, draft[reply[R]](replies).Number, from) }
	}
	n.lastCall++
	number := n.lastCall
	n.calls = append(n.calls, openCall{replies: replies, number: number, callee: callee, sent: n.side.uptime(), timeout: timeout, done: func(err error) {
		var r reply[R]
		if err == nil {
			r = detached(replies, draft[reply[R]](replies))
		}
		if r.Gone {
			err = ErrGone
		} else if r.Refused {
			err = &Refusal{By: callee, Reason: protocol.CleanReason(r.Reason)}
		}
		done(r.Value, o.wrap("call "+c.questions.declaration.name+" on", err))
	}})
	if err = c.questions.Send(on, ToPlayer(callee), question[Q]{number, value}); err != nil {
		n.calls = slices.DeleteFunc(n.calls, func(call openCall) bool { return call.number == number })
	}
	return err
}

// resolve returns the one node that a target stands for: Nobody for the server.
func (o *object) resolve(to Target) (p PlayerID, err error) {
	switch to {
	case ToOthers, ToAll:
		return Nobody, fmt.Errorf("%w: a call goes to one node", ErrNotAllowed)
	case ToOwner:
		p = o.apparentOwner()
	case ToMaster:
		p = o.table.node.Master()
	default:
		return PlayerID(to), checkTarget(to)
	}
	if p == Nobody {
		err = fmt.Errorf("%w: the player that it is for is not here", ErrNotAllowed)
	}
	return p, err
}

// An openCall is one that this node has sent, and has had no reply to.
type openCall struct {
	replies       *table
	number        uint64
	callee        PlayerID
	sent, timeout time.Duration
	done          func(error) // with nil, the reply is the table's draft
}

// settleCall takes a reply, if it is the awaited one from the node that was asked.
func (n *node) settleCall(replies *table, number uint64, from PlayerID) {
	i := slices.IndexFunc(n.calls, func(c openCall) bool { return c.number == number && c.replies == replies && c.callee == from })
	if i >= 0 {
		n.endCall(i, nil)
	}
}

func (n *node) endCall(i int, err error) {
	done := n.calls[i].done
	n.calls = slices.Delete(n.calls, i, i+1)
	done(err)
}

// expireCalls ends the calls that can have no reply: all, if the node has ended.
func (n *node) expireCalls(ended error) {
	// Calls that a done function makes wait for the next time.
	for i, last := 0, n.lastCall; i < len(n.calls) && n.calls[i].number <= last; {
		switch c := n.calls[i]; {
		case ended != nil:
			n.endCall(i, ended)
		case n.side.uptime()-c.sent >= c.timeout:
			n.endCall(i, ErrTimeout)
		default:
			i++
		}
	}
}

package netsync

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// An offer is one of the server's declarations.
type offer struct {
	name      string
	signature []string
	table     *table // ours, once matched
	taken     bool
}

const (
	maxPacketsAnUpdate = 4096
	maxOffers          = 4096
)

func (c *Client) receive() {
	c.link.Begin(c.now, maxPacketsAnUpdate)
	for c.err == nil {
		before := c.link.Received
		packet, err := c.link.Receive()
		if c.link.Received != before { // a piece of a packet is a sign of life too
			c.heard = c.now
		}
		if err != nil {
			c.fail(fmt.Errorf("netsync: connection lost: %w", err))
		}
		if packet == nil || err != nil {
			return
		}
		if err := c.handlePacket(packet); err != nil {
			c.fail(fmt.Errorf("netsync: %w", malformed(err)))
		}
	}
}

func (c *Client) handlePacket(packet []byte) error {
	if len(packet) == 0 {
		return wire.ErrShort
	}
	r := wire.NewReader(packet[1:])
	switch kind, welcomed := packet[0], c.player != Nobody; {
	case kind == packetGoodbye:
		c.fail(fmt.Errorf("netsync: the server said: %w", readGoodbye(r.Rest())))
	case kind == packetChallenge && !welcomed && !c.challenged && r.Len() == nonceSize:
		c.challenged = true
		c.sendHandshake(append([]byte{packetProof}, prove(c.config.Password, r.Rest())...))
	case kind == packetWelcome && !welcomed:
		c.handleWelcome(&r)
	case kind == packetOffer && welcomed:
		c.handleOffer(&r)
	case kind&packetFrame != 0 && welcomed:
		c.handleFrame(kind, &r)
	default:
		return errUnknown
	}
	return r.Err()
}

func (c *Client) handleWelcome(r *wire.Reader) {
	player, number, rate := readPlayer(r), r.UpTo(1<<(64-serialBits)-1), int(r.UpTo(maxTickRate))
	c.isPeer, c.relay = r.UpTo(1) == 1, r.UpTo(1) == 1
	if player == Nobody || rate == 0 {
		r.Fail(errors.New("a welcome needs a player and a tick rate"))
		return
	}
	c.player, c.lastID, c.tickRate, c.reply = player, ID(number<<serialBits), rate, bytes.Clone(r.Rest())
	c.lastCall = uint64(c.lastID) // so that a reply to an earlier connection matches no call
	c.clock.AddRoundTrip(c.now.Sub(c.sentAt).Seconds())
	c.link.Start()
}

func (c *Client) handleOffer(r *wire.Reader) {
	c.offerBytes += r.Len()
	for r.Len() > 0 {
		if len(c.offers) == maxOffers || c.offerBytes > MaxServerPacket {
			r.Fail(errors.New("too many declarations"))
			return
		}
		o := offer{name: string(r.Bytes())}
		for lines := r.Uint(); lines > 0 && r.Err() == nil; lines-- {
			o.signature = append(o.signature, string(r.Bytes()))
		}
		c.offers = append(c.offers, o)
	}
	c.offered = r.Err() == nil
}

// matchOffers pairs the server's declarations with ours, whenever either list
// has grown, and tells the server which we have.
func (c *Client) matchOffers() {
	c.growTables()
	if c.err != nil || !c.offered && (c.matched == len(c.tables) || c.offers == nil) {
		return
	}
	c.offered, c.matched = false, len(c.tables)
	var have []int
	for index := range c.offers {
		o := &c.offers[index]
		ours := slices.IndexFunc(c.tables, func(t *table) bool { return t.name == o.name && t.wire < 0 })
		if o.taken || ours < 0 && !c.config.Drain {
			continue
		}
		if ours >= 0 {
			if err := c.tables[ours].match(o.signature); err != nil {
				c.fail(err)
				return
			}
			o.table = c.tables[ours]
			o.table.wire = index
		}
		o.taken, have = true, append(have, index)
	}
	b := wire.AppendUint(append(c.out, byte(msgHave)), len(have))
	for _, index := range have {
		b = wire.AppendUint(b, index)
	}
	c.queue(b)
}

// tableAt returns our table for the server's index, or fails the reader.
func (c *Client) tableAt(index uint64, want kind, r *wire.Reader) *table {
	if r.Err() == nil && index < uint64(len(c.offers)) {
		if t := c.offers[index].table; t != nil && t.kind == want {
			return t
		}
	}
	r.Fail(errUnknown)
	return nil
}

//go:build !js

package web

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"testing"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
)

// watchLanes counts the packets, but for beats, that cross the page's data channels.
// While lanes.cut is set, what the page sends on them is lost.
const watchLanes = `
	const lanes = window.lanes = {down: 0, up: 0, cut: false}
	const create = RTCPeerConnection.prototype.createDataChannel, send = RTCDataChannel.prototype.send
	RTCPeerConnection.prototype.createDataChannel = function (...args) {
		const channel = create.apply(this, args)
		channel.addEventListener("message", event => lanes.down += new Uint8Array(event.data)[0] != 0)
		return channel
	}
	RTCDataChannel.prototype.send = function (message) {
		if (lanes.cut) return
		lanes.up += message[0] != 0
		send.call(this, message)
	}`

// startDrizzle serves an arena in which something is always moving.
func startDrizzle(t *testing.T, udp netip.AddrPort) *server.Server {
	settings := rules.DefaultSettings(rules.Rain)
	settings.SpawnRate = 2
	s, err := server.Start(server.Config{Addr: anyPort, Settings: settings, UDPAddress: udp, Page: realSite(t).handler(false)})
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// pours checks that what the browser does reaches the server.
func (b *tab) pours(bot *native) {
	b.t.Helper()
	var before rules.Tick
	bot.sees(func(f *player.Frame) bool { before = f.Tick; return true })
	bot.provoke("the browser's box", func() { b.keys("w") }, func(f *player.Frame) bool {
		return slices.ContainsFunc(f.Bodies, func(box rules.Body) bool { return box.ID>>40 != 0 && box.Born > before }) // a player's id
	})
}

func TestAPageThatIsNotSecureGetsALaneAndSurvivesItsLoss(t *testing.T) {
	inBrowser(t, desktop, func(t *testing.T, b *tab) {
		s := startDrizzle(t, netip.AddrPort{})
		bot := joinNatively(t, s.Addr(), "")
		b.preload(watchLanes)
		b.join(insecure(s.Addr()))
		if b.text("isSecureContext") != "false" {
			t.Fatal("the origin is secure")
		}
		for range 2 {
			b.text("lanes.down = lanes.up = 0, lanes.cut = false")
			b.await("lanes.down > 100 && lanes.up > 5")
			b.pours(bot)
			b.text("lanes.cut = true")
			b.pours(bot)
		}
	})
}

func TestABrowserWithUDPBlockedPlaysUnlessItAskedForUDP(t *testing.T) {
	inBrowser(t, desktop, func(t *testing.T, b *tab) {
		deaf, err := net.ListenPacket("udp", anyPort)
		must(t, err)
		defer deaf.Close()
		s := startDrizzle(t, netip.MustParseAddrPort(deaf.LocalAddr().String()))
		b.join(insecure(s.Addr()))
		b.pours(joinNatively(t, s.Addr(), ""))

		b.open(fmt.Sprintf("http://%s/?transport=udp", s.Addr()))
		b.click("#play")
		b.awaitProblem("a firewall may be blocking it")
		b.click("#onward")
		b.awaitGame()
	})
}

//go:build !js

package web

import (
	"bufio"
	"flag"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// A device is what a browser pretends to run on.
type device struct {
	size  image.Point
	touch bool
}

var (
	desktop = device{size: image.Pt(640, 460)}
	phone   = device{size: image.Pt(390, 664), touch: true}
)

// insecure returns a URL for a loopback address whose origin is not secure, as a
// server's is on a LAN. It is the only name that the browsers can resolve.
func insecure(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return "http://boxfall.test:" + port
}

// Both in one run would come near go test's limit of ten minutes on a small machine.
var firefox = flag.Bool("firefox", false, "run the browser tests in Firefox in place of Chromium")

// inBrowser runs a test on a blank page with a new profile.
func inBrowser(t *testing.T, d device, test func(*testing.T, *tab)) {
	t.Helper()
	start, stalled := startChromium, false
	if *firefox {
		start = startFirefox
	}
	t.Run("in a browser", func(t *testing.T) {
		if stalled = newTab(t, d, start).stalls(test); stalled {
			t.Skip("the browser has stopped drawing")
		}
	})
	if stalled && newTab(t, d, start).stalls(test) {
		t.Fatal("two browsers in a row have stopped drawing")
	}
}

var chromiumFlags = []string{
	"--headless", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
	"--host-resolver-rules=MAP boxfall.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server",
	"--remote-debugging-pipe",                                // so that it ends when ChromeDriver does
	"--use-angle=swiftshader", "--enable-unsafe-swiftshader", // WebGL with no GPU
	"--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter", "--allow-loopback-in-peer-connection",
}

// startChromium starts ChromeDriver, which starts the browser with the session.
func startChromium(t *testing.T, d device) (url string, capabilities object) {
	flags := slices.Clone(chromiumFlags)
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // Chromium has none for root
	}
	if d.touch {
		flags = append(flags, "--touch-events", "--blink-settings=primaryPointerType=2,availablePointerTypes=2")
	}
	options := object{
		"binary": need(t, "chromium", "google-chrome"), "args": flags,
		"excludeSwitches": []string{"disable-backgrounding-occluded-windows", "disable-background-timer-throttling"},
	}
	port := start(t, exec.Command(need(t, "chromedriver"), "--port=0"), `successfully on port (\d+)`)
	return "ws://127.0.0.1:" + port + "/session", object{"goog:chromeOptions": options}
}

// Firefox's remote agent switches off most of its own traffic. These do the rest.
var firefoxPrefs = object{
	"network.dns.disabled": true, "network.dns.localDomains": "boxfall.test", "network.trr.mode": 5, "network.proxy.type": 0,
	"network.captive-portal-service.enabled": false, "network.connectivity-service.enabled": false, "dom.push.connection.enabled": false,
	"app.update.disabledForTesting": true, "app.normandy.enabled": false, "media.gmp-manager.updateEnabled": false,
	"toolkit.telemetry.enabled": false, "datareporting.policy.dataSubmissionEnabled": false, "datareporting.healthreport.uploadEnabled": false,
	"dom.security.https_first": false, "webgl.force-enabled": true,
	"media.peerconnection.ice.loopback": true, "media.peerconnection.ice.obfuscate_host_addresses": false,
	// Without such a permission Firefox uses only its default route, which it will not pair with loopback.
	"permissions.default.microphone": 1,
}

func startFirefox(t *testing.T, d device) (url string, capabilities object) {
	program, profile := need(t, "firefox-esr", "firefox"), t.TempDir()
	var prefs strings.Builder
	set := func(values object) {
		for name, value := range values {
			fmt.Fprintf(&prefs, "user_pref(%q, %#v);\n", name, value)
		}
	}
	set(firefoxPrefs)
	if d.touch {
		set(object{"dom.w3c_touch_events.enabled": 1, "ui.primaryPointerCapabilities": 1})
	}
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(prefs.String()), 0o666))

	browser := exec.Command(program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0")
	browser.Env = os.Environ()
	if runtime.GOOS == "linux" { // where it has WebGL only through an X server
		xvfb := exec.Command(need(t, "Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "64x64x24")
		browser.Env = append(browser.Env, "DISPLAY=:"+start(t, xvfb, `^(\d+)$`))
	}
	return start(t, browser, `listening on (ws://\S+)`) + "/session", object{}
}

// need returns the first of the programs that is installed.
func need(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not on the PATH", names[0])
	}
	t.Skipf("%s is not on the PATH", names[0])
	return ""
}

// start runs a program until the test ends, and returns the group of the first
// line of its output that matches the pattern.
func start(t *testing.T, cmd *exec.Cmd, pattern string) string {
	t.Helper()
	out, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	endWithTest(cmd)
	must(t, cmd.Start())
	t.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		defer time.AfterFunc(20*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait() // the signal is its error
	})
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	var said []string
	for lines, wanted := bufio.NewScanner(out), regexp.MustCompile(pattern); lines.Scan(); said = append(said, lines.Text()) {
		if match := wanted.FindStringSubmatch(lines.Text()); match != nil {
			go io.Copy(io.Discard, out) //nolint:errcheck // it ends with the program
			return match[1]
		}
	}
	t.Fatalf("%s did not start: %q", cmd.Path, said)
	return ""
}

//go:build !js

package web

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/boxfall/boxfall/assets"
)

// The tests build their own client, so that they run on a fresh clone and never
// against a stale one.
var buildClient = sync.OnceValues(func() (site, error) {
	// "go test" reuses a result until a file that the test imported or opened
	// changes. These are what the client has that the tests do not import.
	for _, source := range []string{"generate", "../browser", "../window", "../../../../netsync/ws"} {
		if _, err := os.ReadDir(source); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp("", "boxfall-client-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if out, err := exec.Command("go", "run", "./generate", dir).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, out)
	}
	return load(os.DirFS(dir), "."), nil
})

func realSite(t *testing.T) site {
	t.Helper()
	s, err := buildClient()
	must(t, err)
	return s
}

func TestAFirstVisitTakesUnderFiveMegabytes(t *testing.T) {
	h := realSite(t).handler(true)
	page := get(h, "/").Body.String()
	total := len(page)
	for _, link := range links(page) {
		total += get(h, link, "Accept-Encoding", "gzip").Body.Len()
	}
	t.Logf("%d bytes on the wire", total)
	if total < 1e6 || total > 5e6 {
		t.Errorf("the page and its files come to %d bytes", total)
	}
}

func TestTheClientHoldsNoPageAndNoServer(t *testing.T) {
	unpacked, err := gzip.NewReader(bytes.NewReader(realSite(t)[packedName].data))
	must(t, err)
	program, err := io.ReadAll(unpacked)
	must(t, err)
	page, err := assets.Web.ReadFile("web/page.html")
	must(t, err)
	for name, text := range map[string]string{"page": string(page), "report": assets.Report} {
		if bytes.Contains(program, []byte(text)) {
			t.Errorf("the client embeds the %s", name)
		}
	}

	list := exec.Command("go", "list", "-deps", "../browser")
	list.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	deps, err := list.Output()
	must(t, err)
	for _, heavy := range []string{"net/http", "gorilla/websocket", "ebiten/v2/text/v2", "game/internal/ui/web", "game/internal/server", "game/internal/recording/record"} {
		if strings.Contains(string(deps), heavy+"\n") {
			t.Errorf("the client links %s", heavy)
		}
	}
}

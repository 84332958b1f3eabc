package web

import (
	"bytes"
	"compress/gzip"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

// siteWith returns a site whose client is the given bytes: enough for the tests
// that run none.
func siteWith(t *testing.T, program string) site {
	t.Helper()
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := io.WriteString(packer, program)
	must(t, err)
	must(t, packer.Close())
	return load(fstest.MapFS{packedName: {Data: packed.Bytes()}, loaderName: {Data: []byte("// loader")}}, ".")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s site) handler(askPassword bool) http.Handler {
	return handler{func() site { return s }, askPassword}
}

// get takes headers as pairs of a name and a value.
func get(h http.Handler, target string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodGet, target, nil)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

var linkPattern = regexp.MustCompile(`(?:href|src|data-wasm)="([^"]+\?v=\w+)"`)

func links(page string) (found []string) {
	for _, match := range linkPattern.FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestAnyRoomHasThePage(t *testing.T) {
	h := siteWith(t, "program").handler(false)
	for path, room := range map[string]string{
		"/": "main", "/Attic": "attic", "/attic/": "attic", "/" + url.PathEscape("部屋 ?#%"): "部屋 ?#%",
		"/client": "client", "/client/": "client", "/page.js": "page.js", "/boxfall.wasm": "boxfall.wasm",
	} {
		w := get(h, path)
		if w.Code != http.StatusOK || !strings.Contains(w.Body.String(), `value="`+room+`"`) || !strings.Contains(w.Body.String(), "<form") {
			t.Errorf("%s: status %d, and not the page of %q:\n%s", path, w.Code, room, w.Body)
		}
	}
}

func TestARoomsNameStaysText(t *testing.T) {
	const room = `"><img src=x onerror=alert(1)>`
	for _, s := range []site{siteWith(t, "program"), load(fstest.MapFS{}, ".")} {
		page := get(s.handler(false), "/"+url.PathEscape(room)).Body.String()
		if strings.Contains(page, "<img src=x") || !strings.Contains(html.UnescapeString(page), room) {
			t.Errorf("the name is not there as text:\n%s", page)
		}
	}
}

func TestAPathThatIsNoRoomSaysWhy(t *testing.T) {
	h := siteWith(t, "program").handler(false)
	for path, why := range map[string]string{
		"/a/b": "may not contain", "/" + strings.Repeat("x", 49): "at most 48", "/%ff": "UTF-8", "/client/README.md": "not found",
	} {
		if w := get(h, path); w.Code != http.StatusNotFound || !strings.Contains(w.Body.String(), why) || strings.Contains(w.Body.String(), "<script") {
			t.Errorf("%s: status %d, want 404 with %q and no script:\n%s", path, w.Code, why, w.Body)
		}
	}
}

func TestOnlyAServerWithAPasswordAsksForOne(t *testing.T) {
	for _, ask := range []bool{false, true} {
		page := get(siteWith(t, "program").handler(ask), "/").Body.String()
		if got := strings.Contains(page, `id="password-row">`); got != ask {
			t.Errorf("a password field: %v, want %v", got, ask)
		}
	}
}

func TestWithoutTheClientThePageSaysHowToGetIt(t *testing.T) {
	h := load(fstest.MapFS{}, ".").handler(false)
	page := get(h, "/attic").Body.String()
	for _, want := range []string{"go generate ./...", "boxfall join"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q:\n%s", want, page)
		}
	}
	for _, link := range links(page) {
		if w := get(h, link); w.Code != http.StatusOK {
			t.Errorf("%s: status %d", link, w.Code)
		}
	}
}

func TestFilesAreCachedUntilTheyChange(t *testing.T) {
	h := siteWith(t, "program").handler(false)
	page := get(h, "/")
	if got := page.Header().Get("Cache-Control"); got != "no-cache" {
		t.Errorf("the page has Cache-Control %q", got)
	}
	all := links(page.Body.String())
	if len(all) < 5 {
		t.Fatalf("the page links only to %q", all)
	}
	newer := siteWith(t, "a newer program").handler(false)
	for _, link := range all {
		w := get(h, link, "Accept-Encoding", "gzip")
		if w.Code != http.StatusOK || !strings.Contains(w.Header().Get("Cache-Control"), "immutable") || w.Header().Get("Content-Type") == "" {
			t.Errorf("%s: status %d, %v", link, w.Code, w.Header())
		}
		again := []string{"Accept-Encoding", "gzip", "If-None-Match", w.Header().Get("ETag")}
		if w := get(h, link, again...); w.Code != http.StatusNotModified {
			t.Errorf("%s again: status %d", link, w.Code)
		}
		if w := get(newer, link, again...); strings.Contains(link, wasmName) && (w.Code != http.StatusOK || w.Header().Get("Cache-Control") != "no-cache") {
			t.Errorf("a newer client under the old link: status %d, %v", w.Code, w.Header())
		}
	}
}

func TestTheClientIsCompressedForWhoeverAcceptsIt(t *testing.T) {
	s := siteWith(t, "program")
	for accept, packed := range map[string]bool{"gzip, deflate, br": true, "br, GZIP; q=0.5": true, "": false, "br": false, "gzip;q=0": false} {
		w := get(s.handler(false), filesPath+wasmName, "Accept-Encoding", accept)
		body, encoding := "program", ""
		if packed {
			body, encoding = string(s[packedName].data), "gzip"
		}
		if h := w.Header(); w.Body.String() != body || h.Get("Content-Encoding") != encoding || h.Get("Content-Type") != "application/wasm" || h.Get("Vary") != "Accept-Encoding" {
			t.Errorf("Accept-Encoding %q: %v, %q", accept, h, w.Body)
		}
	}
}

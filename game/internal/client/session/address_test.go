package session

import (
	"strings"
	"testing"
)

var goodAddresses = map[string]string{
	"example.com":                      "ws://example.com:7420/ws/main",
	"  Example.COM:9000/Lobby/ \n":     "ws://example.com:9000/ws/lobby",
	":9000":                            "ws://127.0.0.1:9000/ws/main",
	"0.0.0.0:9000":                     "ws://127.0.0.1:9000/ws/main",
	"localhost : 9000 / den":           "ws://localhost:9000/ws/den",
	"[::1]:9000/a":                     "ws://[::1]:9000/ws/a",
	"[::1]":                            "ws://[::1]:7420/ws/main",
	"::1":                              "ws://[::1]:7420/ws/main",
	"HTTP://example.com":               "ws://example.com/ws/main",
	"https://example.com/den?name=x#y": "wss://example.com/ws/den",
	"WS://example.com:1/WS/Den":        "ws://example.com:1/ws/den",
	"wss://example.com/ws":             "wss://example.com/ws/main",
	"example.com/箱":                    "ws://example.com:7420/ws/%E7%AE%B1",
	"example.com/%E7%AE%B1":            "ws://example.com:7420/ws/%E7%AE%B1",
	"example.com/100%":                 "ws://example.com:7420/ws/100%25",
}

func TestAddressesThatPeopleType(t *testing.T) {
	for text, want := range goodAddresses {
		if a, err := ParseAddress(text); err != nil || a.URL() != want {
			t.Errorf("%q gave %s, %v; want %s", text, a.URL(), err, want)
		}
	}
}

func TestBadAddressesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "no host",
		"http:///den":             "no host",
		"ftp://example.com":       "scheme",
		"example.com:http":        "port",
		"example.com:70000":       "port",
		"example.com:":            "port",
		"a:b:c":                   "HOST:PORT",
		"two words":               "host name",
		"example.com/a/b":         "may not contain",
		"ws://me:secret@host/den": "password",
	} {
		_, err := ParseAddress(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v; want it to mention %q", text, err, want)
		}
	}
}

func TestAHostLinksKeyIsInNoInvitationOrError(t *testing.T) {
	const link = "https://example.com/den#host=SECRET"
	a, err := ParseAddress(" " + link + "\n")
	if err != nil || a.Room != "den" || a.HostKey != "SECRET" || a.HostLink() != link {
		t.Errorf("got %#v, %v", a, err)
	}
	_, err = ParseAddress("example.com:x/#host=SECRET")
	if shown := a.String() + a.Link() + a.URL() + err.Error(); strings.Contains(shown, "SECRET") {
		t.Errorf("the key is in %q", shown)
	}
}

func TestALinkIsFoundInAMessageAndNotInARoomsName(t *testing.T) {
	for message, want := range map[string]string{
		"Come and play: <https://example.com/den>\n": "https://example.com/den",
		"192.0.2.1:7420/our den":                     "192.0.2.1:7420/our den",
		"class at 10:30":                             "",
		"10:30":                                      "",
		"and/or":                                     "",
	} {
		if got := FindLink(message); got != want {
			t.Errorf("%q gave %q", message, got)
		}
	}
}

func FuzzAnAddressReadsBack(f *testing.F) {
	for text := range goodAddresses {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := ParseAddress(text)
		if err != nil {
			return
		}
		a.HostKey = ""
		if again, err := ParseAddress(a.String()); again != a || err != nil {
			t.Errorf("%q gave %#v, whose text gave %#v, %v", text, a, again, err)
		}
	})
}

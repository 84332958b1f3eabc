package rtc

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

// description returns the SDP of the other end's offer or answer: one data
// channel, and no candidates. The server is ICE lite, so it only answers checks,
// and DTLS's server, so it challenges the client's address with a cookie.
func (s signal) description() string {
	lite, setup := "", "actpass"
	if s.kind == answer {
		lite, setup = "a=ice-lite\n", "passive"
	}
	c := s.credentials
	fingerprint := strings.ReplaceAll(fmt.Sprintf("% X", c.fingerprint), " ", ":")
	return strings.ReplaceAll(fmt.Sprintf(`v=0
o=- 1 1 IN IP4 0.0.0.0
s=-
t=0 0
%sa=group:BUNDLE 0
m=application 9 UDP/DTLS/SCTP webrtc-datachannel
c=IN IP4 0.0.0.0
a=mid:0
a=ice-ufrag:%s
a=ice-pwd:%s
a=fingerprint:sha-256 %s
a=setup:%s
a=sctp-port:5000
`, lite, c.user, c.password, fingerprint, setup), "\n", "\r\n")
}

// candidate returns an ICE candidate for the server. Earlier ones are preferred.
func candidate(index int, host string, port uint16) string {
	return fmt.Sprintf("candidate:%d 1 udp %d %s %d typ host", index+1, 2130706431-index<<8, host, port)
}

// credentialsIn reads the credentials from this end's own SDP.
func credentialsIn(sdp string) (c credentials, err error) {
	value := func(prefix string) string {
		_, rest, _ := strings.Cut(sdp, "\n"+prefix)
		line, _, _ := strings.Cut(rest, "\r")
		return line
	}
	c.user, c.password = value("a=ice-ufrag:"), value("a=ice-pwd:")
	fingerprint, _ := hex.DecodeString(strings.ReplaceAll(value("a=fingerprint:sha-256 "), ":", ""))
	if copy(c.fingerprint[:], fingerprint) != len(c.fingerprint) || !c.valid() {
		return c, errors.New("WebRTC gave no ICE credentials or no SHA-256 fingerprint")
	}
	return c, nil
}

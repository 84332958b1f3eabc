//go:build !js

package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"time"
)

// A player proves to netsync that they know the password, and a reader of /rooms
// or /metrics sends it. Wrong ones of both kinds count against their address.

var (
	errNoPassword    = refusal{wrongPassword, "this server needs a password"}
	errWrongPassword = refusal{wrongPassword, "wrong password"}
)

// HasPassword reports whether players, and readers of /rooms and /metrics, need one.
func (s *Server) HasPassword() bool { return s.config.Password != "" }

// mayGuess refuses an address that has made too many wrong guesses, before its
// next is judged.
func (s *Server) mayGuess(from netip.Addr) error {
	if wait := s.guessing.wait(from, time.Now()); wait > 0 {
		return refusal{addressFull, fmt.Sprintf("too many wrong passwords have come from your address: try again in %d s", wait/time.Second+1)}
	}
	return nil
}

// private asks for the password, if there is one: by HTTP basic authentication
// with any user's name, or as a bearer token.
func (s *Server) private(next http.Handler) http.Handler {
	if !s.HasPassword() {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, guess, _ := r.BasicAuth()
		if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
			guess = token
		}
		err, status := s.mayGuess(s.clientAddr(r)), http.StatusUnauthorized
		switch {
		case guess == "":
			err = errNoPassword
		case err != nil:
			status = http.StatusTooManyRequests
		case !sameSecret(guess, s.config.Password):
			err = errWrongPassword
		default:
			next.ServeHTTP(w, r)
			return
		}
		s.refusedRequest(r, err)
		w.Header().Set("WWW-Authenticate", `Basic realm="Boxfall", charset="UTF-8"`)
		http.Error(w, err.Error(), status)
	})
}

// sameSecret compares digests, so that its time does not tell the length either.
func sameSecret(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}

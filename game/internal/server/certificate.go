//go:build !js

package server

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// A keyPair reads its files again from time to time, since a server that is left
// running outlives its certificate.
type keyPair struct {
	certFile, keyFile string
	period            time.Duration
	log               *slog.Logger

	mu      sync.Mutex
	current *tls.Certificate
	read    time.Time
}

func (k *keyPair) load() error {
	k.read = time.Now()
	pair, err := tls.LoadX509KeyPair(k.certFile, k.keyFile)
	if err != nil {
		return fmt.Errorf("cannot use the certificate %s with the key %s: %w", k.certFile, k.keyFile, err)
	}
	k.current = &pair
	return nil
}

func (k *keyPair) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.read) > k.period {
		if err := k.load(); err != nil {
			k.log.Warn("keeping the old certificate", "error", err)
		}
	}
	return k.current, nil
}

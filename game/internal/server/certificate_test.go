//go:build !js

package server

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"os"
	"strings"
	"testing"
	"time"
)

func TestARenewedCertificateIsPickedUpOnceItIsWhole(t *testing.T) {
	t.Parallel()
	certFile, keyFile := writeKeyPair(t)
	s := start(t, Config{TLSCert: certFile, TLSKey: keyFile, timing: timing{renewal: time.Millisecond}})
	player := s.joinAt(s.URLs()[0])

	const name = "renewed.example"
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	cert = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	key = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})

	old, renewed := &tls.Config{}, &tls.Config{ServerName: name, RootCAs: x509.NewCertPool()}
	renewed.RootCAs.AppendCertsFromPEM(cert)
	satisfies := func(client *tls.Config) bool {
		conn, err := (&tls.Dialer{Config: client}).DialContext(t.Context(), "tcp", s.Addr())
		if err == nil {
			_ = conn.Close()
		}
		return err == nil
	}

	// Between the two writes of a renewal, the certificate and the key do not match.
	must(t, os.WriteFile(certFile, cert, 0o600))
	s.await("a warning", func() bool {
		if !satisfies(old) {
			t.Fatal("half a renewal took the old certificate away")
		}
		return strings.Contains(s.logs.String(), "keeping the old certificate")
	})
	must(t, os.WriteFile(keyFile, key, 0o600))
	s.await("the new certificate", func() bool { return satisfies(renewed) })

	s.awaitTicks(player, 10)
	if status := player.Status(); status.Reconnects > 0 || status.Err != nil {
		t.Errorf("the renewal disturbed a player: %v", status)
	}
}

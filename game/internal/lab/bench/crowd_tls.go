package bench

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

const tlsRounds = 3

// measureTLS returns the median ratio of the server's CPU for a tick with TLS to that
// without, in rounds that take turns. It is 0 but on Linux: only there can a process
// be told by SSL_CERT_FILE to trust a certificate, before its first handshake.
func measureTLS(ctx context.Context, span time.Duration, seed uint64) (float64, error) {
	if runtime.GOOS != "linux" {
		return 0, nil
	}
	dir, err := os.MkdirTemp("", "boxfall")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "loopback.pem")
	if err := errors.Join(writeSelfSigned(file), os.Setenv("SSL_CERT_FILE", file)); err != nil {
		return 0, err
	}
	var ratios []float64
	for range tlsRounds {
		var cost [2]float64
		for i, flags := range [][]string{nil, {"--tls-cert", file, "--tls-key", file}} {
			rows, err := measureCrowd(ctx, workloads[0], crowdSizes[len(crowdSizes)-1:], span, seed, flags)
			if err != nil {
				return 0, err
			}
			cost[i] = max(rows[0].CPU, 0.001) / rows[0].PacePct
		}
		ratios = append(ratios, cost[1]/cost[0])
	}
	slices.Sort(ratios)
	return round(ratios[tlsRounds/2]), nil
}

// writeSelfSigned writes a certificate for 127.0.0.1, and its key, to one file.
func writeSelfSigned(file string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
	return errors.Join(certErr, keyErr, os.WriteFile(file, text, 0o600))
}

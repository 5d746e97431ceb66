package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/scant-sql/scant/internal/config"
)

func TestServeAlwaysAsksForAPassword(t *testing.T) {
	t.Parallel()
	s := startServer(t, "")
	wantServed(t, s.connect(t), "SELECT 1", "1")
	for _, login := range [][2]string{{"scant", "wrong"}, {"scant", ""}, {"nobody", s.Password}} {
		_, err := pgx.Connect(t.Context(), s.URL(login[0], login[1]))
		wantSQLState(t, login[0], err, "28P01", `password authentication failed for user "`+login[0]+`"`)
	}
	_, err := pgx.Connect(t.Context(), s.URL("scant", s.Password)+"_other")
	wantSQLState(t, "another database", err, "3D000", `connect to "scant"`)
	if shown := strings.Count(s.Log(), s.Password); len(s.Password) < 20 || shown != 1 || s.metric(t, `scant_connections_refused_total{sqlstate="28P01"}`) < 3 {
		t.Errorf("the password is shown %d times, or the refusals are not counted:\n%s", shown, s.Log())
	}
}

// Only the check is called, so that no mistake in it can make a test listen beyond loopback.
func TestServeNeedsTLSBeyondLoopback(t *testing.T) {
	for address, isLoopback := range map[string]bool{
		"": true, "127.0.0.1:0": true, "127.8.8.8:1": true, "[::1]:1": true, ":5433": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false,
	} {
		_, _, plain := (&serveFlags{listen: address}).addresses(config.Serve{}, false)
		_, _, configured := (&serveFlags{}).addresses(config.Serve{Listen: address}, false)
		_, _, secure := (&serveFlags{listen: address}).addresses(config.Serve{}, true)
		_, _, monitor := (&serveFlags{metrics: address}).addresses(config.Serve{}, true)
		if (plain == nil) != isLoopback || (configured == nil) != isLoopback || secure != nil || (monitor == nil) != isLoopback {
			t.Errorf("%q: got %v, %v, %v and %v", address, plain, configured, secure, monitor)
		}
	}
}

func TestServeWithACertificateSpeaksOnlyTLS(t *testing.T) {
	t.Parallel()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err != nil || keyErr != nil {
		t.Fatal(err, keyErr)
	}
	save := func(kind string, data []byte) string {
		return writeServed(t, t.TempDir()+"/file.pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data})))
	}
	certificate := save("CERTIFICATE", signed)
	s := startServer(t, "", "--tls-certificate", certificate, "--tls-key", save("PRIVATE KEY", private))
	for _, binding := range []string{"require", "disable"} {
		wantServed(t, connectServed(t, s.URL("scant", s.Password)+"?sslmode=verify-full&sslrootcert="+certificate+"&channel_binding="+binding), "SELECT 1", "1")
	}
	_, err = pgx.Connect(t.Context(), s.URL("scant", s.Password)+"?sslmode=disable")
	wantSQLState(t, "no TLS", err, "28000", "needs TLS")
}

func TestServeRefusesABadConfigByItsLine(t *testing.T) {
	t.Parallel()
	hash := "password_hash = '" + hashOf(t, "x") + "'\n"
	for config, want := range map[string]string{
		"[serve.users.ann]\npassword_hash = 'hunter2'":     `scant.toml:2: user "ann": password_hash: it is not a SCRAM-SHA-256 hash: make one with scant serve hash-password`,
		"[serve.users.ann]\n" + hash + "sources = ['pg']":  `scant.toml:3: user "ann": sources: no source is attached as "pg"`,
		"[serve]\nfolders = ['nowhere']":                   "nowhere is not a folder",
		"[serve]\nmax_queries = 0":                         "scant.toml:2: max_queries is a number from 1",
		"[serve]\nquery_timeout = '5'":                     "scant.toml:2: query_timeout is a time above zero with a unit",
		"[serve]\ntls_key = 'key.pem'":                     "TLS needs both",
		"[serve.python_options]\npy = ['page']":            `scant.toml:2: python_options: no source is attached as "py"`,
		"[settings]\nmemory_limit = 'much'\n[serve]\n#end": "scant.toml:2",
	} {
		out, err := serveCommand(t, t.TempDir(), config, "--listen", "127.0.0.1:0").CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) || strings.Contains(string(out), "hunter2") {
			t.Errorf("%s\n got %s\nwant %s", config, out, want)
		}
	}
}

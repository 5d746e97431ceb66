package pgtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/scant-sql/scant/internal/scantest"
)

// A Server is one of a test's own, which it may restart. It takes TLS and plain
// connections on loopback, and has a Unix socket in Dir.
type Server struct {
	Dir, Port, Password string
	t                   testing.TB
	// owner runs the programs for root, as whom PostgreSQL will not run.
	owner *syscall.Credential
}

// StartServer starts a server whose superuser is postgres. It stops when the test ends.
func StartServer(t testing.TB) *Server {
	t.Helper()
	s := newServer(t, rand.Text())
	s.write("password", []byte(s.Password))
	s.run("initdb", "--pgdata=data", "--username=postgres", "--pwfile=password", "--auth=scram-sha-256",
		"--encoding=UTF8", "--locale=C", "--no-sync")
	s.start()
	return s
}

// StartStandby starts a hot standby that follows the server.
func (s *Server) StartStandby() *Server {
	s.t.Helper()
	standby := newServer(s.t, s.Password)
	standby.run("pg_basebackup", "--pgdata=data", "--dbname="+s.URL(), "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	standby.start()
	return standby
}

// URL names the database postgres, without TLS.
func (s *Server) URL() string {
	return fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%s/postgres?sslmode=disable", s.Password, s.Port)
}

// Certificate is the path of the server's own, which is self-signed and names 127.0.0.1.
func (s *Server) Certificate() string { return filepath.Join(s.Dir, "server.crt") }

// Restart returns when the server is back.
func (s *Server) Restart() {
	s.t.Helper()
	s.run("pg_ctl", "restart", "--pgdata=data", "--log=server.log", "--mode=fast", "--wait")
}

// Crash is Restart with no goodbye to the clients.
func (s *Server) Crash() {
	s.t.Helper()
	s.run("pg_ctl", "restart", "--pgdata=data", "--log=server.log", "--mode=immediate", "--wait")
}

func newServer(t testing.TB, password string) *Server {
	t.Helper()
	if os.Getenv("SCANT_TEST_POSTGRES_BIN") == "" {
		scantest.Missing(t, "PostgreSQL")
	}
	s := &Server{t: t, Password: password}
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		s.check(err)
		uid, _ := strconv.ParseUint(nobody.Uid, 10, 32)
		gid, _ := strconv.ParseUint(nobody.Gid, 10, 32)
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	var err error
	s.Dir, err = os.MkdirTemp("", "scant-pg-") // A test's own folder is private, and too long for a socket.
	s.check(err)
	t.Cleanup(func() { s.check(os.RemoveAll(s.Dir)) })
	s.own(s.Dir)
	s.writeCertificate()
	return s
}

func (s *Server) start() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	s.Port = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	s.check(listener.Close())
	s.run("pg_ctl", "start", "--pgdata=data", "--log=server.log", "--wait", fmt.Sprintf(
		"--options=-p %s -h 127.0.0.1 -k '%s' -F -l -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key", s.Port, s.Dir))
	s.t.Cleanup(func() { s.run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate", "--wait") })
}

func (s *Server) writeCertificate() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	s.check(err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: s.Dir}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	s.check(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	s.check(err)
	s.write("server.crt", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	s.write("server.key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
}

func (s *Server) run(program string, args ...string) {
	s.t.Helper()
	cmd := exec.Command(filepath.Join(os.Getenv("SCANT_TEST_POSTGRES_BIN"), program), args...)
	cmd.Dir, cmd.SysProcAttr = s.Dir, &syscall.SysProcAttr{Credential: s.owner}
	if output, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func (s *Server) write(name string, content []byte) {
	path := filepath.Join(s.Dir, name)
	s.check(os.WriteFile(path, content, 0o600))
	s.own(path)
}

func (s *Server) own(path string) {
	if s.owner != nil {
		s.check(os.Chown(path, int(s.owner.Uid), int(s.owner.Gid)))
	}
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

package mysqltest

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/scantest"
)

// An Instance is a server of a test's own, which it may kill and start again.
type Instance struct {
	t       testing.TB
	server  Server
	dir     string
	root    *url.URL
	process *exec.Cmd
}

// Start starts an instance. It is killed when the test ends.
func (s Server) Start(t testing.TB) *Instance {
	t.Helper()
	if s.variable("_PROGRAM") == "" {
		scantest.Missing(t, "the "+string(s)+" server")
	}
	i := &Instance{t: t, server: s}
	var err error
	i.dir, err = os.MkdirTemp("", "scant-my-") // A test's own folder is too long for a socket.
	i.check(err)
	t.Cleanup(func() { i.check(os.RemoveAll(i.dir)) })
	i.check(os.CopyFS(filepath.Join(i.dir, "data"), os.DirFS(s.variable("_EMPTY"))))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	i.check(err)
	password := rand.Text()
	i.root = &url.URL{Scheme: "mysql", User: url.UserPassword("root", password), Host: listener.Addr().String(), Path: "/test"}
	i.check(listener.Close())
	i.check(os.WriteFile(filepath.Join(i.dir, "init.sql"), fmt.Appendf(nil, `ALTER USER root@localhost IDENTIFIED BY '%s';
		DROP USER IF EXISTS root@'127.0.0.1';
		CREATE USER root@'127.0.0.1' IDENTIFIED BY '%[1]s';
		GRANT ALL ON *.* TO root@'127.0.0.1';
		CREATE DATABASE IF NOT EXISTS test;
`, password), 0o600))
	t.Cleanup(func() { i.stop(os.Kill) })
	i.start()
	return i
}

// URL connects as root, to an empty database.
func (i *Instance) URL() string { return i.root.String() }

// Query is that of [Database], on a new connection.
func (i *Instance) Query(statements ...string) []string {
	i.t.Helper()
	root, closeRoot := connect(i.t, i.root)
	defer closeRoot()
	db := &Database{t: i.t, root: root}
	return db.Query(append([]string{"USE test"}, statements...)...)
}

// Restart ends the server with a signal, and returns when it is back.
func (i *Instance) Restart(signal os.Signal) {
	i.t.Helper()
	i.stop(signal)
	i.start()
}

func (i *Instance) start() {
	i.t.Helper()
	owner, err := user.Current()
	i.check(err)
	log, err := os.Create(filepath.Join(i.dir, "log"))
	i.check(err)
	defer func() { _ = log.Close() }()
	port, _ := strconv.Atoi(i.root.Port())
	own := map[Server][]string{MySQL: {"--mysqlx=OFF", "--innodb-redo-log-capacity=8M"}, MariaDB: {"--innodb-log-file-size=32M"}}
	process := exec.Command(i.server.variable("_PROGRAM"), append([]string{
		"--no-defaults", "--user=" + owner.Username, "--datadir=" + i.dir + "/data", "--tmpdir=" + i.dir, "--socket=" + i.dir + "/socket",
		"--init-file=" + i.dir + "/init.sql", fmt.Sprint("--port=", port), "--bind-address=127.0.0.1", "--skip-name-resolve",
		"--skip-log-bin", "--skip-performance-schema", "--innodb-doublewrite=0", "--innodb-flush-method=nosync", "--innodb-buffer-pool-size=32M",
	}, own[i.server]...)...)
	process.Stdout, process.Stderr = log, log
	i.check(process.Start())
	i.process = process
	var text []byte
	if !faulttest.Await(i.t, "the server is ready", func() bool {
		text, _ = os.ReadFile(log.Name())
		return strings.Contains(string(text), "ready for connections")
	}) {
		i.t.Fatalf("its log:\n%s", text)
	}
}

func (i *Instance) stop(signal os.Signal) {
	if i.process != nil {
		_ = i.process.Process.Signal(signal) // It may have failed to start.
		_ = i.process.Wait()
		i.process = nil
	}
}

func (i *Instance) check(err error) {
	i.t.Helper()
	if err != nil {
		i.t.Fatal(err)
	}
}

func (s Server) variable(suffix string) string {
	return os.Getenv("SCANT_TEST_" + strings.ToUpper(string(s)) + suffix)
}

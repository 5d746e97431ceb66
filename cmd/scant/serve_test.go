package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A testServer is scant serve in a process of its own, on loopback.
type testServer struct {
	Port     int
	Password string
	// Dir holds the config file, and is the server's working folder.
	Dir string

	cmd     *exec.Cmd
	monitor string
	// exited is closed when the process has.
	exited chan struct{}
	mu     sync.Mutex
	log    strings.Builder
}

var (
	listeningLine = regexp.MustCompile(`^Listening on postgres://scant@127\.0\.0\.1:(\d+)/scant$`)
	passwordLine  = regexp.MustCompile(`^The password for user scant.*: (\S+)$`)
	monitorLine   = regexp.MustCompile(`^Metrics on (\S+)/metrics$`)
)

// startServer takes the text of scant.toml. An argument NAME=value goes to the environment.
func startServer(t *testing.T, config string, args ...string) *testServer {
	t.Helper()
	s := &testServer{Dir: t.TempDir(), exited: make(chan struct{})}
	s.cmd = serveCommand(t, s.Dir, config, append([]string{"--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"}, args...)...)
	stderr, err := s.cmd.StderrPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	listening := make(chan struct{})
	go func() {
		defer close(s.exited)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			s.mu.Lock()
			s.log.WriteString(lines.Text() + "\n")
			s.mu.Unlock()
			if match := passwordLine.FindStringSubmatch(lines.Text()); match != nil {
				s.Password = match[1]
			} else if match := monitorLine.FindStringSubmatch(lines.Text()); match != nil {
				s.monitor = match[1]
			} else if match := listeningLine.FindStringSubmatch(lines.Text()); match != nil {
				s.Port, _ = strconv.Atoi(match[1])
				close(listening)
			}
		}
		_ = s.cmd.Wait() // The clean-up checks the status.
	}()
	t.Cleanup(func() {
		select {
		case <-s.exited:
		default:
			_ = s.cmd.Process.Signal(syscall.SIGTERM) // It may have just exited.
			<-s.exited
		}
		if !s.cmd.ProcessState.Success() {
			t.Errorf("the server ended with %s:\n%s", s.cmd.ProcessState, s.Log())
		}
	})
	select {
	case <-listening:
	case <-s.exited:
		t.FailNow()
	}
	return s
}

var environmentArgument = regexp.MustCompile(`^[A-Z][A-Z_]+=`)

func serveCommand(t *testing.T, dir, config string, args ...string) *exec.Cmd {
	t.Helper()
	writeServed(t, filepath.Join(dir, "scant.toml"), config)
	cmd := exec.Command("scant", "serve", "--config", filepath.Join(dir, "scant.toml"))
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TZ=UTC", "AWS_EC2_METADATA_DISABLED=true", passwordVariable+"=")
	for _, arg := range args {
		if environmentArgument.MatchString(arg) {
			cmd.Env = append(cmd.Env, arg)
		} else {
			cmd.Args = append(cmd.Args, arg)
		}
	}
	return cmd
}

func writeServed(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

// Log returns what the server has written to standard error.
func (s *testServer) Log() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

func (s *testServer) URL(user, password string) string {
	return fmt.Sprintf("postgres://%s@127.0.0.1:%d/scant", url.UserPassword(user, password), s.Port)
}

// connect logs in as scant.
func (s *testServer) connect(t *testing.T) *pgx.Conn {
	t.Helper()
	return connectServed(t, s.URL("scant", s.Password))
}

func connectServed(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func (s *testServer) get(t *testing.T, path string) (status int, body string) {
	t.Helper()
	response, err := http.Get(s.monitor + path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

// metric is 0 for one that is absent.
func (s *testServer) metric(t *testing.T, name string) float64 {
	t.Helper()
	_, body := s.get(t, "/metrics")
	_, rest, _ := strings.Cut(body, "\n"+name+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

// simpleRows runs a simple query, and returns its rows as "a|b; c|d".
func simpleRows(ctx context.Context, conn *pgx.Conn, sql string) (string, error) {
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	var rows []string
	for _, result := range results {
		for _, row := range result.Rows {
			values := make([]string, len(row))
			for i, value := range row {
				if values[i] = string(value); value == nil {
					values[i] = "NULL"
				}
			}
			rows = append(rows, strings.Join(values, "|"))
		}
	}
	return strings.Join(rows, "; "), err
}

func wantServed(t *testing.T, conn *pgx.Conn, sql, want string) {
	t.Helper()
	if got, err := simpleRows(t.Context(), conn, sql); err != nil || got != want {
		t.Errorf("%s\n got %q, %v\nwant %q", sql, got, err, want)
	}
}

func wantSQLState(t *testing.T, what string, err error, code, words string) {
	t.Helper()
	if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != code || !strings.Contains(failure.Message, words) {
		t.Errorf("%s\n got %v\nwant SQLSTATE %s with %q", what, err, code, words)
	}
}

package main

import (
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/scant-sql/scant/internal/manual"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/s3test"
	"github.com/scant-sql/scant/internal/scantest"
)

// hang is how long an example may take.
const hang = 5 * time.Minute

// A reader follows one page in a folder of its own.
type reader struct {
	t    *testing.T
	line int
	dir  string
	env  []string
	// local puts the test's own servers in place of the page's, and own lists what it puts.
	local    *strings.Replacer
	own      []string
	postgres func() string
	// python is the last Python file saved, and unused holds the files that no command has named yet.
	python string
	unused map[string]bool
}

var (
	shopURL    = regexp.MustCompile(`(postgres|mysql)(ql)?://[^\s"'/]*localhost(:\d+)?/shop\b(\?[^\s"']*)?`)
	lakeURL    = regexp.MustCompile(`s3://lake/warehouse(\?[^\s"']*)?`)
	anyURL     = regexp.MustCompile(`\b(postgres|postgresql|mysql|mariadb|https?|s3)://[^\s"']*`)
	serverLine = regexp.MustCompile(`(?m) &( +#.*)?$`)
	port       = regexp.MustCompile(`\b\d{4,5}\b`)
)

func isServer(command string) bool { return serverLine.MatchString(command) }

func newReader(t *testing.T, page string, blocks []manual.Block) *reader {
	s3test.Isolate(t)
	r := &reader{t: t, dir: t.TempDir(), unused: map[string]bool{}}
	r.postgres = sync.OnceValue(func() string {
		r.own = append(r.own, pgtest.Database(t, append(shopSQL(), "ANALYZE")...))
		return r.own[len(r.own)-1]
	})
	writeShop(t, filepath.Join(r.dir, "shop.db"))
	must(t, os.CopyFS(filepath.Join(r.dir, "examples"), os.DirFS(scantest.Root("examples"))))
	if own := scantest.Root("cmd", "scant", "testdata", "manual", page); exists(own) {
		must(t, os.CopyFS(r.dir, os.DirFS(own)))
	}
	program, err := exec.LookPath("scant")
	must(t, err)
	must(t, os.Symlink(program, filepath.Join(r.dir, "scant")))

	text := ""
	for _, block := range blocks {
		if block.Language != "text" && block.Language != "go" {
			text += strings.ReplaceAll(block.Text, "\\\n", "")
		}
	}
	r.local = r.standIns(text)
	python, env := scantest.Python(t), os.Environ()
	if strings.Contains(text, "SparkSession") {
		python = sparkPython(t)
		env = append(env, "PYTHONPATH="+scantest.Root("python"), "PYTHONDONTWRITEBYTECODE=1", "SPARK_LOCAL_IP=127.0.0.1")
	}
	r.env = append(env, "HOME="+r.dir, "XDG_CONFIG_HOME=", "TZ=UTC", "no_proxy=127.0.0.1,localhost",
		"SCANT_PYTHON="+python, "PATH="+filepath.Dir(python)+":"+os.Getenv("PATH"))
	return r
}

func (r *reader) standIns(text string) *strings.Replacer {
	swaps := map[string]string{}
	for _, match := range shopURL.FindAllStringSubmatch(text, -1) {
		if match[1] == "postgres" {
			swaps[match[0]] = r.postgres()
		} else if swaps[match[0]] == "" {
			swaps[match[0]] = mysqltest.MySQL.Database(r.t, shopSQL()...).URL
		}
	}
	if urls := lakeURL.FindAllString(text, -1); urls != nil {
		bucket := s3test.New(r.t)
		bucket.Upload("warehouse/sales.db/orders", os.DirFS(scantest.Root("examples", "paimon", "orders")))
		for _, url := range urls {
			swaps[url] = bucket.URL("warehouse") + "?endpoint=" + bucket.Endpoint
		}
	}
	for line := range strings.Lines(text) {
		if number := port.FindString(line); isServer(line) && number != "" {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			must(r.t, err)
			defer func() { must(r.t, listener.Close()) }()
			_, swaps[number], _ = strings.Cut(listener.Addr().String(), ":")
			r.own = append(r.own, "127.0.0.1:"+swaps[number], "localhost:"+swaps[number])
		}
	}
	var pairs []string
	for _, old := range slices.Backward(slices.Sorted(maps.Keys(swaps))) { // The longer of two goes first.
		if pairs = append(pairs, old, swaps[old]); strings.Contains(old, "://") {
			r.own = append(r.own, swaps[old])
		}
	}
	return strings.NewReplacer(pairs...)
}

// keepLocal stops an example that could contact a server which the test did not start.
func (r *reader) keepLocal(text string) {
	for _, url := range anyURL.FindAllString(text, -1) {
		if !slices.ContainsFunc(r.own, func(own string) bool { return strings.Contains(url, own) }) {
			r.fatalf("the test has no server for %s: see docs/development.md", url)
		}
	}
}

func (r *reader) save(name, text string) {
	if filepath.Ext(name) == ".py" {
		r.python = name
	} else if filepath.Ext(name) != ".csv" {
		r.keepLocal(text)
	}
	r.unused[name] = true
	must(r.t, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600))
	maps.DeleteFunc(r.unused, func(other string, _ bool) bool { return other != name && strings.Contains(text, other) })
}

// command returns a shell in a process group of its own, which ends with ctx.
func (r *reader) command(ctx context.Context, script string) *exec.Cmd {
	r.keepLocal(script)
	maps.DeleteFunc(r.unused, func(name string, _ bool) bool { return strings.Contains(script, name) })
	cmd := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = r.dir, r.env, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// run keeps what the script exports for the next.
func (r *reader) run(script string) (output string, status int) {
	ctx, cancel := context.WithTimeout(r.t.Context(), hang)
	defer cancel()
	cmd := r.command(ctx, script+"\nenv -0 > ~/.env")
	printed, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		r.fatalf("%v", err)
	}
	if err == nil {
		r.env = strings.FieldsFunc(readText(r.t, filepath.Join(r.dir, ".env")), func(r rune) bool { return r == 0 })
	}
	return string(printed), cmd.ProcessState.ExitCode()
}

func (r *reader) expect(script string, want int) {
	if output, status := r.run(script); status != want {
		r.errorf("%s\nexits with %d, want %d:\n%s", script, status, want, output)
	}
}

// serve starts a command that ends in &, and waits until it listens.
func (r *reader) serve(line string) {
	var output strings.Builder
	cmd := r.command(r.t.Context(), serverLine.ReplaceAllString(line, ""))
	cmd.Stdout, cmd.Stderr = &output, &output
	must(r.t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // The page's end kills it.
	}()
	r.t.Cleanup(func() { <-ended })
	address := "127.0.0.1:" + port.FindString(line)
	if !slices.Contains(r.own, address) {
		r.fatalf("a server's command needs its port")
	}
	for deadline := time.After(hang); ; {
		if conn, err := net.Dial("tcp", address); err == nil {
			must(r.t, conn.Close())
			return
		}
		select {
		case <-ended:
			r.fatalf("%sended:\n%s", line, output.String())
		case <-deadline:
			r.fatalf("%snever listened", line)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (r *reader) errorf(format string, args ...any) {
	r.t.Helper()
	r.t.Errorf("line %d: %s", r.line, fmt.Sprintf(format, args...))
}

func (r *reader) fatalf(format string, args ...any) {
	r.t.Helper()
	r.errorf(format, args...)
	r.t.FailNow()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

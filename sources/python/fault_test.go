package python_test

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/python"
)

func TestExceptionShowsOnlyTheUsersFrames(t *testing.T) {
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		f := attach(t, reads("id int", `yield (1,)
try:
    {}["page"]
except KeyError as error:
    raise RuntimeError("the API is down") from error`), environment)
		err := f.failure(nil)
		expectError(t, err, `table "t"`, "KeyError: 'page'", `raise RuntimeError("the API is down")`, "RuntimeError: the API is down")
		if all, users := strings.Count(err.Error(), `File "`), strings.Count(err.Error(), f.path); all != 2 || users != 2 {
			t.Errorf("want two frames, both the user's:\n%v", err)
		}
	})
}

func TestFaultsAreErrors(t *testing.T) {
	const rows = "yield from [(i,) for i in range(100)]\n"
	for _, test := range []struct{ name, script, want string }{
		{"exit", reads("id int", rows+"sys.exit(0)"), "SystemExit: 0"},
		{"silent exit", reads("id int", rows+"os._exit(0)"), "ended unexpectedly (exit status 0)"},
		{"kill", reads("id int", rows+"os.kill(os.getpid(), 9)"), "ended unexpectedly (signal: killed)"},
		{"exit beside a child", reads("id int", rows+"if os.fork() == 0: time.sleep(3600)\nos._exit(3)"), "exit status 3"},
		{"wrong type", reads("id int", rows+"yield ('x',)"), `row 101, column 'id': 'x' (str) does not fit the type int`},
		{"wrong type before a pause", reads("id int", rows+"yield ('x',)\ntime.sleep(0.2)"), "row 101"},
		{"wrong length", reads("id int", rows+"yield (1, 2)"), "row 101 is (1, 2) (tuple)"},
		{"later batch", reads("id bigint", `yield pa.record_batch({"id": [1]})
yield pa.record_batch({"id": ["x"]})`), "batch 2, column 'id': it is string, and the schema says bigint"},
		{"no iterator", reads("id int", "pass"), "Reader.read() returned None"},
		{"bad DDL", reads("id integr", "pass"), "found 'integr'"},
		{"bad schema", "SCHEMA = ['id']", "Table.schema() returned ['id'] (list)"},
		{"bad reader", "class Reader: pass", "return a DataSourceReader"},
		{"bad partition", reads("id int", "pass") + "    def partitions(self): return [1]", "listed 1 (int)"},
		{"open file", reads("id int", "pass") + "    def __init__(self): self.file = open(__file__)", "inside read()"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := attach(t, test.script)
			expectError(t, f.failure(nil), test.want)
			// The source is still of use.
			must(f.session.Catalog(t.Context()))(t)
		})
	}
}

func TestErrorsHideOptionValues(t *testing.T) {
	f := attach(t, reads("id int", `raise ValueError(dict(self.options), "hunter", "s3cr3t")`))
	err := f.failure(map[string]string{"token": "abc", "url": "http://me:hunter@localhost/?api_key=s3cr3t", "pages": "16"})
	expectError(t, err, "'token': '<option token>'", "'url': '<option url>'", "'pages': '16'")
	for _, secret := range []string{"abc", "hunter", "s3cr3t"} {
		if strings.Contains(err.Error(), secret) {
			t.Errorf("the error shows %q:\n%v", secret, err)
		}
	}
}

func TestCloseEndsWorkersAndTheirChildren(t *testing.T) {
	f := attach(t, reads("pid int", `import subprocess
yield (os.getpid(),)
yield (subprocess.Popen(["sleep", "3600"]).pid,)`))
	pids := scantest.Rows(t, f.scan())
	expect(t, []bool{isRunning(t, pids[0]), isRunning(t, pids[1])}, true, true)
	if err := f.source.Close(); err != nil {
		t.Fatal(err)
	}
	expect(t, []bool{isRunning(t, pids[0])}, false)
	faulttest.Await(t, "the other worker has gone", func() bool { return !isRunning(t, pids[1]) })
	expectError(t, f.failure(nil), "the source is closed")
}

// abandonedScript makes the test binary play Scant, reading the script that it names.
const abandonedScript = "SCANT_TEST_ABANDONED_SCRIPT"

func readAndAbandon(script string) {
	interrupted, _ := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(interrupted, func() { os.Exit(130) })
	ctx := context.Background()
	session, err := python.New(script).Begin(ctx, connector.Query{})
	if err != nil {
		log.Fatal(err)
	}
	scan, err := session.Table(ctx, connector.TableRequest{Table: connector.TableName{Name: "t"}})
	if err == nil {
		_, err = scantest.Read(ctx, scan, new(connector.Meter))
	}
	log.Fatal(err)
}

func TestNoWorkerOutlivesScant(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux ends a worker that is stuck in C code")
	}
	for sent, outcome := range map[syscall.Signal]string{syscall.SIGINT: "exit status 130", syscall.SIGKILL: "signal: killed"} {
		t.Run(sent.String(), func(t *testing.T) {
			f := attach(t, reads("id int", `import subprocess
print("printed")
note(os.getpid(), subprocess.Popen(["sleep", "3600"]).pid)
sum(range(10**18))`))
			var stdout, stderr strings.Builder
			scant := exec.CommandContext(t.Context(), os.Args[0])
			scant.Env = append(os.Environ(), abandonedScript+"="+f.path)
			scant.Stdout, scant.Stderr = &stdout, &stderr
			scant.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			if err := scant.Start(); err != nil {
				t.Fatal(err)
			}
			faulttest.Await(t, "the source is reading", func() bool { return len(f.notes()) > 0 })

			// A terminal signals the whole group. Wait returns when nobody holds standard error.
			if err := syscall.Kill(-scant.Process.Pid, sent); err != nil {
				t.Fatal(err)
			}
			expectError(t, scant.Wait(), outcome)
			expect(t, []string{stdout.String(), stderr.String()}, "", "printed\n")
			for pid := range strings.FieldsSeq(f.notes()[0]) {
				faulttest.Await(t, "the process has gone", func() bool { return !isRunning(t, pid) })
			}
		})
	}
}

// isRunning is false for an orphan that has exited and that nobody has reaped.
func isRunning(t testing.TB, pid string) bool {
	t.Helper()
	if errors.Is(syscall.Kill(must(strconv.Atoi(pid))(t), 0), syscall.ESRCH) {
		return false
	}
	stat, _ := os.ReadFile("/proc/" + pid + "/stat") // Without it, the signal's answer stands.
	return !strings.Contains(string(stat), ") Z ")
}

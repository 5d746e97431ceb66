package python_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/python"
)

// pythonBlocks returns the code in a page of the manual.
func pythonBlocks(t *testing.T, page string) (blocks []string) {
	text := string(must(os.ReadFile(scantest.Root("docs", page)))(t))
	for _, match := range regexp.MustCompile("(?s)```python\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// serve runs the guide's API. Each call of requests returns those since the last.
func serve(t *testing.T, script string) (url string, requests func() []string) {
	folder := t.TempDir()
	log := must(os.Create(filepath.Join(folder, "log")))(t)
	server := exec.CommandContext(t.Context(), os.Getenv("SCANT_PYTHON"), writeFile(t, folder, "api.py", script), "0")
	server.Stdout, server.Stderr = log, os.Stderr
	succeed(t, server.Start())
	succeed(t, log.Close())
	t.Cleanup(func() { _ = server.Wait() }) // The test's end kills it.

	seen := 0
	requests = func() []string {
		lines := strings.Fields(string(must(os.ReadFile(log.Name()))(t)))[seen:]
		seen += len(lines)
		return lines
	}
	faulttest.Await(t, "the server listens", func() bool { url = strings.Join(requests(), ""); return url != "" })
	return url, requests
}

func TestTheGuide(t *testing.T) {
	useEnvironment(t, "venv")
	t.Setenv("no_proxy", "127.0.0.1")
	blocks := pythonBlocks(t, "python-guide.md")
	if len(blocks) != 5 {
		t.Fatalf("the guide has %d blocks of Python, want the API and four steps", len(blocks))
	}
	url, requests := serve(t, blocks[0])

	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		useEnvironment(t, environment)
		afterStep := func(step int) connector.Scan {
			path := writeFile(t, t.TempDir(), "shop.py", strings.Join(blocks[1:step+1], "\n"))
			f := fixture{t: t, session: scantest.Begin(t, python.New(path))}
			return must(f.open("items", map[string]string{"url": url}))(t)
		}
		red := func(scan connector.Scan) connector.Scan {
			answer := must(pushFilters(t, scan, compare(scantest.Column(scan, "colour"), connector.Equal, text("red"))))(t)
			expect(t, answer.Verdicts, connector.Verdict{Support: connector.Exact})
			return answer.Scan
		}

		scan := afterStep(1)
		expect(t, []int{len(scantest.Rows(t, scan)), len(requests())}, 1000, 10)
		readUpTo(t, scan, 5)
		expect(t, requests(), "/items?size=100&offset=0")

		rows := scantest.Rows(t, red(afterStep(2)))
		expect(t, []int{len(rows), strings.Count(strings.Join(rows, ""), "red"), len(requests())}, 250, 250, 3)

		scan = must(pushLimit(t, red(afterStep(3)), 5))(t).Scan
		expect(t, scantest.Rows(t, scan), "0|red|0", "4|red|4", "8|red|1", "12|red|5", "16|red|2")
		expect(t, requests(), "/items?size=5&colour=red&offset=0")

		scan = must(pushLimit(t, red(afterStep(4)), 5))(t).Scan
		expect(t, scantest.Rows(t, must(pushColumns(t, scan, 0))(t).Scan), "0", "4", "8", "12", "16")
		expect(t, requests(), "/items?size=5&colour=red&fields=id&offset=0")
	})
}

func TestTheManualsWriter(t *testing.T) {
	useEnvironment(t, "venv")
	folder := t.TempDir()
	script := writeFile(t, folder, "lines.py", pythonBlocks(t, "python.md")[1])
	f := fixture{t: t, session: scantest.Begin(t, python.New(script))}
	path := filepath.Join(folder, "out.jsonl")
	write := func(rows batches, overwrite bool) error {
		req := writeTo("lines", idSchema, rows)
		req.Options, req.Overwrite = map[string]string{"path": path}, overwrite
		return f.send(req)
	}
	succeed(t, write(ids(t, 3, nil), false))
	succeed(t, write(ids(t, 2, nil), true))
	expectError(t, write(ids(t, 3, os.ErrClosed), true), os.ErrClosed.Error())
	succeed(t, write(ids(t, 1, nil), false))

	expect(t, []string{string(must(os.ReadFile(path))(t))}, "{\"id\": 0}\n{\"id\": 1}\n{\"id\": 0}\n")
	expect(t, must(filepath.Glob(path+"*"))(t), path)
}

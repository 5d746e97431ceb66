package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scant-sql/scant/internal/manual"
	"github.com/scant-sql/scant/internal/scantest"
)

// mostNotRun bounds the examples that are marked as not run.
const mostNotRun = 6

// TestManual runs the examples of each page. docs/development.md says how to write them.
func TestManual(t *testing.T) {
	pages, err := filepath.Glob(scantest.Root("docs", "*.md"))
	must(t, err)
	var notRun []string
	for _, path := range append(pages, scantest.Root("README.md")) {
		name := strings.TrimSuffix(filepath.Base(path), ".md")
		t.Run(name, func(t *testing.T) {
			blocks, err := manual.Blocks(readText(t, path))
			must(t, err)
			blocks = slices.DeleteFunc(blocks, func(block manual.Block) bool {
				reason, isLeft := strings.CutPrefix(block.Note, "not run: ")
				if isLeft {
					notRun = append(notRun, name+": "+reason)
				}
				return isLeft
			})
			r := newReader(t, name, blocks)
			for _, block := range blocks {
				r.follow(block)
			}
			if len(r.unused) > 0 {
				t.Errorf("no command runs %v", slices.Sorted(maps.Keys(r.unused)))
			}
		})
	}
	if len(notRun) > mostNotRun {
		t.Errorf("over %d examples are not run:\n%s", mostNotRun, strings.Join(notRun, "\n"))
	}
}

var (
	fileHeading = regexp.MustCompile(`\A(?:#|--) (\S+\.\w+)\n`)
	makeLine    = regexp.MustCompile(`(?m)^make( [\w-]+).*\n`)
)

func (r *reader) follow(block manual.Block) {
	r.line = block.Line
	text, status := r.local.Replace(block.Text), 0
	if block.Note != "" {
		var err error
		if status, err = strconv.Atoi(strings.TrimPrefix(block.Note, "exit ")); err != nil {
			r.fatalf(`the note is neither "exit N" nor "not run: REASON"`)
		}
	}
	switch heading := fileHeading.FindStringSubmatch(text); {
	case block.Language == "sh":
		r.script(text, status)
	case block.Language == "console":
		r.console(text, block.Note != "", status)
	case block.Language == "go":
		if !slices.ContainsFunc(testedGo(r.t), func(code string) bool { return manual.Quotes(block.Text, code) }) {
			r.errorf("these lines are in no test and no example")
		}
	case block.Language == "text" || block.Language == "json":
	case heading != nil:
		if block.Language == "csv" {
			text = text[len(heading[0]):]
		}
		r.save(heading[1], text)
	case block.Language == "python" && strings.HasPrefix(text, " ") && r.python != "":
		r.save(r.python, readText(r.t, filepath.Join(r.dir, r.python))+"\n"+text)
	case block.Language == "sql":
		r.sql(text, status)
	default:
		r.errorf("a block of %q cannot be run: see docs/development.md", block.Language)
	}
}

func (r *reader) script(text string, status int) {
	for _, line := range makeLine.FindAllStringSubmatch(text, -1) {
		if !strings.Contains(readText(r.t, scantest.Root(".ci", "run")), "\nmake"+line[1]+"\n") {
			r.errorf("CI does not run make%s", line[1])
		}
	}
	pending := ""
	for line := range strings.Lines(makeLine.ReplaceAllString(strings.ReplaceAll(text, "\\\n", ""), "")) {
		if isServer(line) {
			r.expect(pending, 0)
			r.serve(line)
			pending = ""
		} else {
			pending += line
		}
	}
	r.expect(pending, status)
}

func (r *reader) console(text string, hasStatus bool, want int) {
	steps := manual.Steps(text)
	if len(steps) == 0 {
		r.errorf("a console block starts with $")
	}
	for i, step := range steps {
		if isServer(step.Command) {
			r.serve(step.Command)
			continue
		}
		output, status := r.run(step.Command)
		if !manual.Matches(step.Output, output) || hasStatus && i == len(steps)-1 && status != want {
			r.errorf("%sexits with %d, and prints:\n%s", step.Command, status, output)
		}
	}
}

func (r *reader) sql(text string, status int) {
	r.save("example.sql", text)
	command := "scant query -f example.sql --attach shop=sqlite:shop.db --attach lake=paimon:examples/paimon/orders"
	if strings.Contains(text, "pg.") {
		command += " --attach 'pg=" + r.postgres() + "'"
	}
	if r.python != "" {
		command += " --attach py=python:" + r.python
	}
	r.expect(command, status)
}

// testedGo returns the text of each test, and of each file under examples/.
func testedGo(t *testing.T) (files []string) {
	must(t, fs.WalkDir(os.DirFS(scantest.Root()), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && (entry.Name() == "testdata" || len(path) > 1 && path[0] == '.'):
			return fs.SkipDir
		case strings.HasSuffix(path, "_test.go"), strings.HasPrefix(path, "examples/") && strings.HasSuffix(path, ".go"):
			files = append(files, readText(t, scantest.Root(path)))
		}
		return err
	}))
	return files
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

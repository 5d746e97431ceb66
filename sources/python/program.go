package python

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	embedded "github.com/scant-sql/scant/python"
)

// A program is what every worker of a source runs. It has a file or a module.
type program struct {
	interpreter string
	file        string
	module      string
	// folder is searched for the module first. Empty is the current one.
	folder string
}

func newProgram(dir, fileOrModule string) program {
	p := program{interpreter: cmp.Or(os.Getenv("SCANT_PYTHON"), "python3")}
	if !strings.HasSuffix(fileOrModule, ".py") && !strings.Contains(fileOrModule, "/") {
		p.module, p.folder = fileOrModule, dir
		return p
	}
	if !filepath.IsAbs(fileOrModule) {
		fileOrModule = filepath.Join(dir, fileOrModule)
	}
	p.file = fileOrModule
	// Workers that start after a change of directory must load the same file.
	if absolute, err := filepath.Abs(fileOrModule); err == nil {
		p.file = absolute
	}
	return p
}

// String is the short name that EXPLAIN shows.
func (p program) String() string {
	if p.file == "" {
		return p.module
	}
	return filepath.Base(p.file)
}

// workerCode returns the line that the bootstrap waits for: the text of each of
// the worker's files by its path.
var workerCode = sync.OnceValues(func() ([]byte, error) {
	texts := map[string]string{}
	err := fs.WalkDir(embedded.Files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := embedded.Files.ReadFile(path)
		texts[path] = string(text)
		return err
	})
	if err != nil {
		return nil, err
	}
	line, err := json.Marshal(texts)
	return append(line, '\n'), err
})

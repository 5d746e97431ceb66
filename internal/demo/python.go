package demo

import (
	"context"
	"os"
	"os/exec"
)

// pythonAdvice uses an environment of its own, since many systems' Pythons refuse pip.
const pythonAdvice = `Skipped: Python sources need Python 3.10 or later with pyarrow. To see this one:

  python3 -m venv ~/scant-python && ~/scant-python/bin/pip install pyarrow
  export SCANT_PYTHON=~/scant-python/bin/python
  scant demo
`

// lacksPython reports whether the user has named no interpreter, and the default one will not do.
func lacksPython(ctx context.Context, dir string) bool {
	if os.Getenv("SCANT_PYTHON") != "" {
		return false
	}
	probe := exec.CommandContext(ctx, "python3", "-c", "import sys, pyarrow; sys.exit(sys.version_info < (3, 10))")
	probe.Dir = dir // Python imports from its current folder.
	return probe.Run() != nil && ctx.Err() == nil
}

// Package python carries the worker's Python code inside the binary, so that a
// data source needs nothing installed but pyarrow. It is public only because files
// are embedded from their own folder: programs import sources/python instead.
package python

import "embed"

// Files holds the Python package scant.
//
//go:embed scant/*.py scant/*/*.py
var Files embed.FS

// Bootstrap is the program for `python -c` that receives Files and runs the worker.
//
//go:embed scant/_worker/bootstrap.py
var Bootstrap string

//go:build !linux

package python

import (
	"errors"
	"os"
)

// memoryFile has no equal here that is sure to stay off the disk, so all batches go through the pipe.
func memoryFile(int64) (*os.File, error) { return nil, errors.ErrUnsupported }

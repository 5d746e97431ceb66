package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

// IsAbsent reports whether an error means that no such file or folder exists.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Blame words a failure to read a file, such as a "manifest", so that it names the file once.
// After damage it forgets all that is kept, so that files which the user restores are read.
func (p Path) Blame(kind string, err error) error {
	if _, isDamage := errors.AsType[damage](err); isDamage && p.IsRemote() {
		p.store.s3().kept.clear()
	}
	if IsAbsent(err) {
		return fmt.Errorf("%s %s is missing: restore it, or run the query again if its snapshot has just expired", kind, p)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s %s: %w", kind, p, err)
}

type damage struct{ cause error }

func (d damage) Unwrap() error { return d.cause }

func (d damage) Error() string {
	return fmt.Sprintf("cut off or corrupt (%v): restore the file from a copy", d.cause)
}

// Damaged describes contents that no writer could have left.
func Damaged(format string, args ...any) error {
	return damage{fmt.Errorf(format, args...)}
}

// CheckSize compares a file's size with the one recorded when it was committed.
func CheckSize(actual, recorded int64) error {
	if actual != recorded {
		return Damaged("it has %d bytes, but was committed with %d", actual, recorded)
	}
	return nil
}

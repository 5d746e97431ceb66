package python

import (
	"os"

	"golang.org/x/sys/unix"
)

// memoryFile returns a file that is on no disk, and is gone with its last user.
func memoryFile(size int64) (*os.File, error) {
	const name = "scant-batches"
	descriptor, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptor), name)
	if err = file.Truncate(size); err == nil {
		// A worker that cut the file short would crash Scant's next read of it.
		_, err = unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK)
	}
	if err != nil {
		closeAll(file)
		return nil, err
	}
	return file, nil
}

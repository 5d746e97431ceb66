package screen

import (
	"os"

	"golang.org/x/sys/unix"
)

// inForeground is false for a job that a shell has put in the background.
func inForeground(tty *os.File) bool {
	group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}

// muteEcho keeps typed keys off the screen, though not from whoever reads them next.
func muteEcho(tty *os.File) (unmute func()) {
	set := func(echo bool) (changed bool) {
		modes, err := unix.IoctlGetTermios(int(tty.Fd()), getModes)
		if err != nil || (modes.Lflag&unix.ECHO != 0) == echo || !inForeground(tty) {
			return false
		}
		modes.Lflag ^= unix.ECHO
		return unix.IoctlSetTermios(int(tty.Fd()), setModes, modes) == nil
	}
	if !set(false) {
		return func() {}
	}
	return func() { set(true) }
}

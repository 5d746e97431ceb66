package main

import (
	"os"

	"golang.org/x/term"

	"github.com/scant-sql/scant/internal/output"
	"github.com/scant-sql/scant/internal/screen"
)

func stdoutIsTerminal() bool { return term.IsTerminal(int(os.Stdout.Fd())) }

// useColour follows no-color.org, where an empty NO_COLOR counts as none.
func useColour() bool {
	return stdoutIsTerminal() && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// terminalOptions suit results to standard output as it is now.
func terminalOptions() output.Options {
	width, _ := screen.Size(os.Stdout)
	return output.Options{Terminal: width > 0, Width: width}
}

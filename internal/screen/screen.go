// Package screen shares a terminal between results, messages and a display of progress.
package screen

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

const (
	// patience is how long work goes on, or output pauses, before progress is shown.
	patience = time.Second
	tick     = 100 * time.Millisecond
	// maxHeld bounds the messages that wait for the terminal.
	maxHeld = 1 << 20
)

// A Screen draws progress on standard error, and wipes it before anything else is
// written. It is safe for concurrent use.
type Screen struct {
	stderr *os.File
	live   bool

	mu sync.Mutex
	// undo wipes the progress. It is nil when there is none.
	undo      func()
	lastWrite time.Time
	writing   int
	midLine   bool
	// givenAway is set once a program may be writing our results to the terminal.
	givenAway bool
	lent      bool
	held      bytes.Buffer
}

// New returns the screen of stderr. It draws nothing unless that is a terminal.
func New(stderr *os.File) *Screen {
	return &Screen{stderr: stderr, live: term.IsTerminal(int(stderr.Fd())) && os.Getenv("TERM") != "dumb"}
}

// Size returns a terminal's columns and rows, or zeros for anything else.
func Size(file *os.File) (width, height int) {
	width, height, err := term.GetSize(int(file.Fd()))
	switch {
	case err != nil:
		return 0, 0
	case width <= 0 || height <= 0: // As on a serial line, or a new pseudo-terminal.
		return 80, 24
	}
	return width, height
}

// Write writes a message to standard error.
func (s *Screen) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lent {
		if s.held.Len() < maxHeld {
			s.held.Write(text)
		}
		return len(text), nil
	}
	s.wipe()
	s.midLine = !bytes.HasSuffix(text, []byte("\n"))
	return s.stderr.Write(text)
}

// Lend leaves the terminal to a pager or a line editor. Messages wait until it is taken back.
func (s *Screen) Lend() (takeBack func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wipe()
	s.lent = true
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.lent, s.midLine = false, false
		_, _ = s.held.WriteTo(s.stderr) // There is nowhere else to say so.
	}
}

// Results returns out, which writes to file, with progress kept out of its way.
func (s *Screen) Results(out io.Writer, file *os.File) io.Writer {
	info, err := file.Stat()
	if !s.live || err != nil {
		return out
	}
	piped := info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
	if !piped && !term.IsTerminal(int(file.Fd())) {
		return out
	}
	return results{s, out, piped}
}

type results struct {
	screen *Screen
	out    io.Writer
	piped  bool
}

func (r results) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	s := r.screen
	s.mu.Lock()
	s.wipe()
	s.writing++
	s.givenAway = s.givenAway || r.piped
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.writing--
		s.lastWrite, s.midLine = time.Now(), text[len(text)-1] != '\n'
	}()
	return r.out.Write(text)
}

// Show draws the sources' work from a second after it is called, until stop is.
func (s *Screen) Show(work func() []Work) (stop func()) {
	if !s.live {
		return func() {}
	}
	start := time.Now()
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for wait := patience; ; wait = tick {
			select {
			case <-stopping:
				return
			case <-time.After(wait):
				width, height := Size(s.stderr)
				s.draw(progressLines(work(), time.Since(start), width, height), width)
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
		s.mu.Lock()
		defer s.mu.Unlock()
		s.wipe()
	}
}

// draw leaves the cursor where it was, above the lines, so that wiping needs no count of them.
func (s *Screen) draw(lines []string, width int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lent || s.givenAway || s.midLine || s.writing > 0 || time.Since(s.lastWrite) < patience || !inForeground(s.stderr) {
		return
	}
	if s.undo == nil {
		unmute := muteEcho(s.stderr) // An Enter would move the cursor.
		s.undo = func() {
			_, _ = s.stderr.WriteString("\r\x1b[J")
			unmute()
		}
	}
	for i, line := range lines {
		lines[i] = runewidth.Truncate(line, width-1, "…")
	}
	frame := "\r" + strings.Join(lines, "\x1b[K\r\n") + "\x1b[J\r"
	if len(lines) > 1 {
		frame += fmt.Sprintf("\x1b[%dA", len(lines)-1)
	}
	_, _ = s.stderr.WriteString(frame) // Progress is not worth failing for.
}

func (s *Screen) wipe() {
	if s.undo != nil {
		s.undo()
		s.undo = nil
	}
}

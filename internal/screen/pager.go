package screen

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
)

// ErrPagerClosed stops a result whose reader has seen enough.
var ErrPagerClosed = errors.New("the pager was closed")

// A Pager passes one result to a pager program if it is taller than the terminal, and
// otherwise to the terminal itself.
type Pager struct {
	screen  *Screen
	command string
	direct  io.Writer
	ctx     context.Context
	cancel  context.CancelCauseFunc

	held bytes.Buffer
	// out is nil while the text still fits.
	out    io.Writer
	finish func() error
	// Waited is the time for which the reader has held the result up.
	Waited time.Duration
}

// Pager returns a pager that runs a shell command, and a context that ends when the
// reader quits it. direct writes to standard output. The pager must be closed.
func (s *Screen) Pager(ctx context.Context, command string, direct io.Writer) (*Pager, context.Context) {
	p := &Pager{screen: s, command: command, direct: direct}
	if _, height := Size(os.Stdout); strings.TrimSpace(command) == "" || height == 0 {
		p.out = direct
	}
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	return p, p.ctx
}

func (p *Pager) Write(text []byte) (int, error) {
	if p.out != nil {
		return p.out.Write(text)
	}
	if p.held.Write(text); p.fits() {
		return len(text), nil
	}
	if err := p.start(); err != nil {
		p.out = p.direct
		_, _ = fmt.Fprintf(p.screen, "warning: the pager cannot be started: %v\n", err)
	}
	_, err := p.held.WriteTo(p.out)
	return len(text), err
}

// fits leaves room for the time and the next prompt.
func (p *Pager) fits() bool {
	width, height := Size(os.Stdout)
	for line := range strings.Lines(p.held.String()) {
		if height -= max(1, (runewidth.StringWidth(line)+width-1)/max(1, width)); height < 2 {
			return false
		}
	}
	return true
}

func (p *Pager) start() error {
	if program := strings.Fields(p.command)[0]; !strings.ContainsAny(program, `='"$~\`) {
		if _, err := exec.LookPath(program); err != nil {
			return err
		}
	}
	// A shell that died of Ctrl-C would leave its pager and our prompt to fight for the keys.
	cmd := exec.Command("/bin/sh", "-c", "trap : INT; "+p.command)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if _, set := os.LookupEnv("LESS"); !set {
		cmd.Env = append(os.Environ(), "LESS=FRX") // Pass colours, and leave the text on the screen.
	}
	reader, pipe, err := os.Pipe()
	if err != nil {
		return err
	}
	cmd.Stdin = reader
	takeBack := p.screen.Lend()
	if err := errors.Join(cmd.Start(), reader.Close()); err != nil {
		takeBack()
		return errors.Join(err, pipe.Close())
	}
	ended := make(chan error, 1)
	go func() {
		ended <- cmd.Wait()
		p.cancel(ErrPagerClosed)
	}()
	context.AfterFunc(p.ctx, func() { _ = pipe.Close() }) // This wakes a write that is blocked.
	p.out = pagerInput{p, pipe}
	p.finish = func() error {
		defer takeBack()
		if failure, ok := errors.AsType[*exec.ExitError](<-ended); ok && (failure.ExitCode() == 126 || failure.ExitCode() == 127) {
			return fmt.Errorf("the pager %q cannot be run: choose another with .pager", p.command)
		}
		return nil
	}
	return nil
}

type pagerInput struct {
	pager *Pager
	pipe  *os.File
}

func (w pagerInput) Write(text []byte) (int, error) {
	start := time.Now()
	n, err := w.pipe.Write(text)
	if w.pager.Waited += time.Since(start); err != nil {
		w.pager.cancel(ErrPagerClosed)
		return n, context.Cause(w.pager.ctx)
	}
	return n, nil
}

// Close shows what was held back, or waits for the reader to quit the pager.
func (p *Pager) Close() error {
	p.cancel(nil)
	if p.finish != nil {
		return p.finish()
	}
	_, err := p.held.WriteTo(p.direct)
	return err
}

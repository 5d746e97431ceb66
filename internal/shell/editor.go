package shell

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"
	"golang.org/x/term"

	"github.com/scant-sql/scant/internal/display"
	"github.com/scant-sql/scant/internal/screen"
)

// ErrInterrupt is what Read returns after Ctrl-C.
var ErrInterrupt = readline.ErrInterrupt

// spareRows steps down twice and back, which scrolls if need be. The library needs rows
// below the input, and would otherwise ask the terminal where the cursor is at each key:
// that hangs where there is no answer, and loses the keys that arrive with it.
const spareRows = "\x1bD\x1bD\x1bM\x1bM"

// An Editor reads input from the terminal.
type Editor struct {
	line      *readline.Shell
	completer *Completer
	colour    bool
	prompt    string
	// cooked is the terminal's state outside Read.
	cooked *term.State
	// menu is shown below the input for as long as that is menuFor.
	menu, menuFor string
}

// NewEditor returns an editor on standard input and output.
func NewEditor(history *History, completer *Completer, colour bool) *Editor {
	e := &Editor{line: readline.NewShell(inputrc.WithApp("scant")), completer: completer, colour: colour}
	line := e.line
	for name, value := range map[string]any{
		"cursor-position-probe": false, "enable-bracketed-paste": true, "convert-meta": false, "multiline-column": false,
		"revert-all-at-newline": true, "echo-control-characters": false,
		"comment-begin": `\b\B`, // The library greys whatever this matches, in quotes too.
	} {
		_ = line.Config.Set(name, value) // It is only a map.
	}
	for _, keymap := range []string{"emacs", "vi-insert"} {
		for keys, action := range map[string]string{
			`\M-[A`: "up-line-or-history", `\M-OA`: "up-line-or-history", `\M-[B`: "down-line-or-history", `\M-OB`: "down-line-or-history",
			`\e[A`: "up-line-or-history", `\e[B`: "down-line-or-history", `\C-z`: "suspend",
		} {
			_ = line.Config.Bind(keymap, inputrc.Unescape(keys), action, false)
		}
	}
	line.Keymap.Register(map[string]func(){
		"complete": e.complete, "self-insert": e.insertKey, "suspend": e.suspend, "insert-comment": func() {},
		"abort": e.aborter(line.Keymap.Commands()["abort"]),
	})
	line.History.Add("history", history)
	line.Hint.SetProvider(e.hint)
	line.PasteTransformer = typable
	line.AcceptMultiline = func(input []rune) bool {
		_, complete := Cut(string(input))
		return complete
	}
	line.SyntaxHighlighter = e.draw
	return e
}

func (e *Editor) draw(runes []rune) string {
	input := string(runes)
	plain := strings.Split(input, "\n")
	if e.colour {
		input = highlight(input)
	}
	lines := strings.Split(input, "\n")
	width, _ := screen.Size(os.Stdout)
	for i, line := range plain[:len(plain)-1] {
		// The library counts a further row for a line that just fills one, and draws a tab as five spaces.
		if used := runewidth.StringWidth(e.prompt + strings.ReplaceAll(line, "\t", "     ")); width > 0 && used%width == 0 {
			lines[i] += " "
		}
	}
	return strings.Join(lines, "\n") + spareRows
}

// Read returns whole statements and commands, or io.EOF after Ctrl-D. If ctx ends first,
// the terminal is put back as it was, and the editor cannot be used again.
func (e *Editor) Read(ctx context.Context, prompt string) (input string, err error) {
	if e.cooked, err = term.GetState(int(os.Stdin.Fd())); err != nil {
		return "", err
	}
	e.line.Prompt.Primary(func() string { return prompt })
	e.prompt, e.menu = prompt, ""
	var typed string
	done := make(chan error, 1)
	go func() {
		var err error
		typed, err = e.line.Readline()
		done <- err
	}()
	select {
	case err := <-done:
		return typed, err
	case <-ctx.Done():
		e.leaveTerminal()
		return "", ctx.Err()
	}
}

func (e *Editor) leaveTerminal() {
	fmt.Print("\x1b[?2004l\r\n") // Bracketed paste ends.
	_ = term.Restore(int(os.Stdin.Fd()), e.cooked)
}

func (e *Editor) suspend() {
	raw, err := term.GetState(int(os.Stdin.Fd()))
	if err != nil {
		return
	}
	e.leaveTerminal()
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(time.Second): // Without job control, nothing stops.
	}
	_ = term.Restore(int(os.Stdin.Fd()), raw)
	fmt.Print("\x1b[?2004h")
	e.line.Display.PrintPrimaryPrompt()
}

// aborter mends the library's Ctrl-C, which is lost if another key has already arrived.
func (e *Editor) aborter(usual func()) func() {
	return func() {
		if searching := e.line.Keymap.Local() != ""; searching || string(e.line.Keys.Caller()) != "\x03" {
			usual()
			return
		}
		e.line.Display.AcceptLine()
		e.line.History.Accept(false, false, ErrInterrupt)
	}
}

// insertKey stands in for the library's, which misplaces the cursor after a wide character.
func (e *Editor) insertKey() {
	e.line.History.SkipSave()
	e.line.Cursor().InsertAt([]rune(typable(string(e.line.Keys.Caller())))...)
}

// typable escapes the control characters in text but for tabs and line ends.
func typable(text string) string {
	return display.PrintableLayout(strings.ReplaceAll(text, "\r\n", "\n"))
}

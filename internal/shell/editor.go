package shell

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"
	"golang.org/x/term"

	"github.com/scant-sql/scant/internal/output"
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
	line.SyntaxHighlighter = func(input []rune) string {
		if colour {
			return highlight(string(input)) + spareRows
		}
		return string(input) + spareRows
	}
	return e
}

// Read returns whole statements and commands, or io.EOF after Ctrl-D. If ctx ends first,
// the terminal is put back as it was, and the editor cannot be used again.
func (e *Editor) Read(ctx context.Context, prompt string) (input string, err error) {
	if e.cooked, err = term.GetState(int(os.Stdin.Fd())); err != nil {
		return "", err
	}
	e.line.Prompt.Primary(func() string { return prompt })
	e.menu = ""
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
	_ = syscall.Kill(0, syscall.SIGTSTP)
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
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for n := range cells {
			cells[n] = output.Printable(cells[n])
		}
		lines[i] = strings.Join(cells, "\t")
	}
	return strings.Join(lines, "\n")
}

// complete types what all the choices share, and lists them if there are several.
func (e *Editor) complete() {
	input, at := []rune(*e.line.Line()), e.line.Cursor().Pos()
	before, after := string(input[:at]), string(input[at:])
	found := e.completer.complete(before, after)
	if shared := sharedStart(found.choices); !found.partial && shared != "" && len(shared) >= len(before)-found.start {
		before = before[:found.start] + shared
		e.line.History.Save()
		e.line.Line().Set([]rune(before + after)...)
		e.line.Cursor().Set(utf8.RuneCountInString(before))
	}
	width, height := screen.Size(os.Stdout)
	var lines []string
	if len(found.choices) > 1 || found.partial {
		lines = inColumns(found.choices, width-1, max(1, height/3))
	}
	if found.note != "" {
		lines = append(lines, runewidth.Truncate(output.Printable(found.note), width-1, "…"))
	}
	e.menu, e.menuFor = strings.Join(lines, "\r\n"), before+after
}

func (e *Editor) hint(line []rune, _ int) []rune {
	input := string(line)
	if e.menu != "" && input == e.menuFor {
		return []rune(e.menu)
	}
	if !strings.HasSuffix(input, "\n") {
		return nil
	}
	if _, complete := Cut(input); complete {
		return nil
	}
	hint := "(" + awaited(input) + "; Ctrl-C drops it)"
	if e.colour {
		hint = "\x1b[2m" + hint + "\x1b[0m"
	}
	return []rune(hint)
}

// sharedStart ignores case, and spells the start as the first choice does.
func sharedStart(choices []string) string {
	if len(choices) == 0 {
		return ""
	}
	shared := []rune(choices[0])
	for _, choice := range choices {
		for !hasPrefixFold(choice, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	return string(shared)
}

func inColumns(choices []string, width, height int) (lines []string) {
	widest := 0
	for _, choice := range choices {
		widest = max(widest, runewidth.StringWidth(choice)+2)
	}
	across := max(1, width/max(1, widest))
	for ; len(choices) > 0 && len(lines) < height; choices = choices[min(across, len(choices)):] {
		var line strings.Builder
		for _, choice := range choices[:min(across, len(choices))] {
			line.WriteString(runewidth.FillRight(choice, widest))
		}
		lines = append(lines, runewidth.Truncate(strings.TrimRight(line.String(), " "), width, "…"))
	}
	if len(choices) > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", len(choices)))
	}
	return lines
}

package shell

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/internal/secret"
)

// keptEntries is how many entries outlast a session.
const keptEntries = 2000

// secretLike is wider than package secret, as a needless gap in the history costs little.
// It finds a URL with a password, and a word for a secret that has a value near it.
var secretLike = regexp.MustCompile(`(?is)://[^/\s@]*:[^\n]*@|(?:pass(?:word|wd|phrase)|pwd|secret|token|credential|authorization|bearer|signature|(?:api|access|private)[-_ ]?key).*['"=:$]|bearer\s`)

// A History holds what was entered. Its file has one quoted entry a line, so that several
// shells can append to it.
type History struct {
	path    string
	entries []string
}

// HistoryPath returns where the user's history is kept, or "" if nowhere.
func HistoryPath() string {
	if path, set := os.LookupEnv("SCANT_HISTORY"); set {
		return path
	}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "scant", "history")
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".local", "state", "scant", "history")
	}
	return ""
}

// LoadHistory reads a history file. After an error, the history still serves for the session.
func LoadHistory(path string) (*History, error) {
	h := &History{path: path}
	if path == "" {
		return h, nil
	}
	if err := h.load(); err != nil {
		h.path = ""
		return h, fmt.Errorf("the history is not saved: %w", err)
	}
	return h, nil
}

func (h *History) load() error {
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(h.path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		h.path = "" // Such as /dev/null.
		return nil
	}
	if err := errors.Join(h.append(""), os.Chmod(h.path, 0o600)); err != nil {
		return err
	}
	content, err := os.ReadFile(h.path)
	if err != nil {
		return err
	}
	var lines []string
	for line := range strings.Lines(string(content)) {
		if entry, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			h.entries, lines = append(h.entries, typable(entry)), append(lines, line)
		}
	}
	if len(lines) < 2*keptEntries {
		return nil
	}
	h.entries = h.entries[len(lines)-keptEntries:]
	return os.WriteFile(h.path, []byte(strings.Join(lines[len(lines)-keptEntries:], "")), 0o600)
}

func (h *History) append(text string) error {
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// Write adds an entry. One that may hold a secret, or starts with a space, is not saved.
func (h *History) Write(entry string) (int, error) {
	h.entries = append(h.entries, strings.TrimRight(entry, " \n"))
	if h.path == "" || strings.HasPrefix(entry, " ") || secretLike.MatchString(entry) || len(secret.In(entry)) > 0 {
		return len(h.entries), nil
	}
	return len(h.entries), h.append(strconv.Quote(h.entries[len(h.entries)-1]) + "\n")
}

// GetLine returns an entry, counting from the oldest.
func (h *History) GetLine(position int) (string, error) {
	if position < 0 || position >= len(h.entries) {
		return "", errors.New("no such entry")
	}
	return h.entries[position], nil
}

// Len returns the number of entries.
func (h *History) Len() int { return len(h.entries) }

// Dump returns the entries.
func (h *History) Dump() any { return h.entries }

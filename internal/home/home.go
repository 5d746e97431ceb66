// Package home expands the ~ that a shell leaves alone within a word, and that a file may hold.
package home

import (
	"os"
	"path/filepath"
	"strings"
)

// Expand puts the user's folder for the ~/ that starts a path.
func Expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

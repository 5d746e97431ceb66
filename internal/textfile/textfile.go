// Package textfile turns the bytes of a saved file into text.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads UTF-8, or UTF-16 after a byte-order mark. If every line ends in CRLF,
// they end in LF instead, so that quoted text of several lines is the same on every system.
func Decode(saved []byte) (string, error) {
	decoded, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), saved)
	before, _, hasNUL := bytes.Cut(decoded, []byte{0})
	if err != nil || hasNUL {
		return "", fmt.Errorf("line %d is not UTF-8 text: save the file as UTF-8", 1+bytes.Count(before, []byte("\n")))
	}
	text := string(decoded)
	if strings.Count(text, "\r\n") == strings.Count(text, "\n") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	return text, nil
}

// NewReader gives UTF-8 for a file in the named encoding, such as windows-1252, or in the
// one that its byte-order mark declares. With no name, other bytes pass unchanged.
func NewReader(saved io.Reader, name string) (io.Reader, error) {
	named := encoding.Nop
	if name != "" {
		var err error
		if named, err = htmlindex.Get(name); err != nil {
			return nil, fmt.Errorf("unknown encoding %q: write one such as 'windows-1252' or 'utf-16le'", name)
		}
	}
	return transform.NewReader(saved, unicode.BOMOverride(named.NewDecoder())), nil
}

// Package textfile turns the bytes of a saved file into text.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotUTF8 is for a file whose encoding must be named.
var ErrNotUTF8 = errors.New("not UTF-8 text: save the file as UTF-8")

// Decode reads UTF-8, or UTF-16 after a byte-order mark. If every line ends in CRLF,
// they end in LF instead, so that quoted text of several lines is the same on every system.
func Decode(saved []byte) (string, error) {
	decoded, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), saved)
	before, _, hasNUL := bytes.Cut(decoded, []byte{0})
	if err != nil || hasNUL {
		return "", fmt.Errorf("line %d is %w", 1+bytes.Count(before, []byte("\n")), ErrNotUTF8)
	}
	text := string(decoded)
	if strings.Count(text, "\r\n") == strings.Count(text, "\n") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	return text, nil
}

// DecodeAs is Decode for a file in the named encoding, unless it has a byte-order mark or the name is empty.
func DecodeAs(saved []byte, name string) (string, error) {
	reader, err := NewReader(bytes.NewReader(saved), name)
	if err != nil {
		return "", err
	}
	marked := func(mark string) bool { return bytes.HasPrefix(saved, []byte(mark)) }
	if named, _ := htmlindex.Get(name); name == "" || named == unicode.UTF8 || marked("\uFEFF") || marked("\xff\xfe") || marked("\xfe\xff") {
		return Decode(saved)
	}
	decoded, err := io.ReadAll(reader)
	if err != nil {
		return "", err
	}
	if at := bytes.IndexAny(decoded, string([]rune{0, utf8.RuneError})); at >= 0 {
		return "", fmt.Errorf("line %d is not %s text", 1+bytes.Count(decoded[:at], []byte("\n")), name)
	}
	return Decode(decoded)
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

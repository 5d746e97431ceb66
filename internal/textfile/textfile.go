// Package textfile turns the bytes of a saved file into text.
package textfile

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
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

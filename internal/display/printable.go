// Package display words things for people: counts, sizes, and text that is safe to show on a terminal.
package display

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable escapes what could steer a terminal: control characters, those that reorder
// the text around them, and bytes that are not UTF-8.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == utf8.RuneError || steers(r) }) {
		return text
	}
	var escaped strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&escaped, `\x%02x`, text[0])
		case steers(r):
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			escaped.WriteRune(r)
		}
		text = text[size:]
	}
	return escaped.String()
}

// PrintableLines is Printable for a message of several lines. Its tabs become spaces.
func PrintableLines(text string) string {
	return PrintableLayout(strings.ReplaceAll(text, "\t", "    "))
}

// PrintableLayout is Printable, but keeps tabs and line feeds.
func PrintableLayout(text string) string {
	var escaped strings.Builder
	for {
		at := strings.IndexAny(text, "\t\n")
		if at < 0 {
			return escaped.String() + Printable(text)
		}
		escaped.WriteString(Printable(text[:at]) + text[at:at+1])
		text = text[at+1:]
	}
}

func steers(r rune) bool {
	return unicode.IsControl(r) || '\u2028' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

package sqltext

import "strings"

// Enclosed measures the comment, string or quoted name that starts text, for lexers that cannot
// wait for DuckDB's. The length is 0 if there is none, and negative if it does not end.
func Enclosed(text string) (kind Kind, length int) {
	switch {
	case strings.HasPrefix(text, "--"):
		if length = strings.IndexAny(text, "\r\n"); length < 0 {
			length = len(text)
		}
		return Comment, length
	case strings.HasPrefix(text, "/*"):
		return Comment, commentLength(text)
	case strings.HasPrefix(text, `"`):
		return Identifier, quotedLength(text, 0, false)
	case strings.HasPrefix(text, "'"):
		return String, quotedLength(text, 0, false)
	case strings.HasPrefix(text, "e'"), strings.HasPrefix(text, "E'"):
		return String, quotedLength(text, 1, true)
	case strings.HasPrefix(text, "$"):
		return String, dollarQuotedLength(text)
	}
	return "", 0
}

func commentLength(text string) int {
	depth := 0
	for at := 0; at+1 < len(text); at++ {
		switch text[at : at+2] {
		case "/*":
			depth, at = depth+1, at+1
		case "*/":
			if depth, at = depth-1, at+1; depth == 0 {
				return at + 1
			}
		}
	}
	return -1
}

func quotedLength(text string, opening int, backslashes bool) int {
	quote := text[opening]
	for at := opening + 1; at < len(text); at++ {
		switch {
		case text[at] == quote && (at+1 == len(text) || text[at+1] != quote):
			return at + 1
		case text[at] == quote || backslashes && text[at] == '\\':
			at++
		}
	}
	return -1
}

// dollarQuotedLength is 0 for a parameter, such as $1 or $name.
func dollarQuotedLength(text string) int {
	end := 1
	for end < len(text) && IsWordByte(text[end]) {
		end++
	}
	if end == len(text) || text[end] != '$' || '0' <= text[1] && text[1] <= '9' {
		return 0
	}
	tag := text[:end+1]
	body := strings.Index(text[len(tag):], tag)
	if body < 0 {
		return -1
	}
	return body + 2*len(tag)
}

// IsWordByte reports whether a byte can be in a word or a number. A word can also hold $, but not start with it.
func IsWordByte(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z' || b == '_' || b >= 0x80
}

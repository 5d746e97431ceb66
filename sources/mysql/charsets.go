package mysql

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	uuidText = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	// basicText is written in just one way in every character set.
	basicText = regexp.MustCompile(`^[-0-9A-Za-z !"#$%&'()*+,./:;<=>_]*$`)
	// basicEnum has labels that no collation takes for equal, once they differ in more than case.
	basicEnum = regexp.MustCompile(`^enum\(('[A-Za-z][0-9A-Za-z_]*',?)+\)$`)
)

// repertoires say which characters a character set writes in exactly one way. A constant
// with any other is an error to the server's own =, or may miss rows.
var repertoires = map[string]func(rune) bool{
	"utf8mb4": func(rune) bool { return true },
	"utf16":   func(rune) bool { return true },
	"utf32":   func(rune) bool { return true },
	"utf8mb3": isBasicPlane,
	"utf8":    isBasicPlane,
	"ucs2":    isBasicPlane,
	"latin1":  func(r rune) bool { return r <= unicode.MaxASCII || r >= 0xA0 && r <= unicode.MaxLatin1 },
}

func isBasicPlane(r rune) bool { return r <= 0xFFFF }

func textType(d declaration) *columnType {
	typ := &columnType{plain: asUTF8, size: size{d.characters, d.characters * utf8.UTFMax}, isLong: strings.HasSuffix(d.dataType, "text")}
	if strings.HasPrefix(d.charset, "utf8") {
		typ.size.bytes = d.bytes
	}
	if d.dataType == "enum" || d.dataType == "set" {
		// An index finds only the first of the labels that are equal, and takes digits for a position.
		if labels := strings.Split(d.fullType[len("enum("):len(d.fullType)-1], ","); basicEnum.MatchString(d.fullType) && areDistinct(labels) {
			typ.holds = func(constant string) bool { return basicEnum.MatchString("enum('" + constant + "')") }
		}
		return typ
	}
	if d.charset == "utf8mb4" {
		typ.plain = ""
	}
	typ.holds = basicText.MatchString
	if has, ok := repertoires[d.charset]; ok {
		typ.collation = d.collation
		typ.holds = func(constant string) bool {
			return !strings.ContainsFunc(constant, func(r rune) bool { return !has(r) })
		}
	}
	return typ
}

func areDistinct(labels []string) bool {
	seen := map[string]bool{}
	for _, label := range labels {
		seen[strings.ToLower(label)] = true
	}
	return len(seen) == len(labels)
}

package sqldb

import (
	"regexp"
	"slices"
	"strings"
)

var misplacedPassword = regexp.MustCompile(`(?i)(pass(word|wd)?|pwd)\s*=|://`)

// HoldsPassword reports whether one of the names of a host, user or database has a password or a
// whole URL in it, as after a ; or a space in the place of an &. Errors repeat those names.
func HoldsPassword(names ...string) bool {
	return slices.ContainsFunc(names, misplacedPassword.MatchString)
}

// HideInUser masks what follows a colon in the user's name, wherever a server's message
// repeats it. That is the password, if the URL had its colon percent-encoded too.
func HideInUser(message, user string) string {
	name, _, ok := strings.Cut(user, ":")
	if !ok {
		return message
	}
	// The server may have cut the name short.
	return regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(name, "")+":")+`[^'"]*`).ReplaceAllLiteralString(message, name+":***")
}

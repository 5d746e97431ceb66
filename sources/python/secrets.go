package python

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/secret"
)

// longValue is the length from which any option's value is hidden. Hiding
// shorter ones, such as "1" or "true", would garble a traceback.
const longValue = 8

// addressPart matches the password of a URL, or a name and value of its query.
var addressPart = regexp.MustCompile(`://[^:/@]*:([^/]*)@|[?&]([^=&]+)=([^&#]*)`)

// secrets are the texts from a table's options that an exception in the user's
// code might repeat.
type secrets []secretText

type secretText struct{ option, text string }

func secretsIn(options map[string]string) secrets {
	var found secrets
	for option, value := range options {
		for _, part := range parts(option, value) {
			if name, text := part[0], part[1]; len(text) >= longValue || text != "" && secret.IsName(name) {
				escaped := asRepr.Replace(text)
				found = append(found, secretText{option, text}, secretText{option, escaped}, secretText{option, strings.ReplaceAll(escaped, "'", `\'`)})
			}
		}
	}
	// One secret may hold another, so the longest goes first.
	slices.SortFunc(found, func(a, b secretText) int { return cmp.Compare(len(b.text), len(a.text)) })
	return found
}

// asRepr writes text as Python shows it within a dict or a KeyError.
var asRepr = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// parts returns a value and the parts of it that a library may quote by themselves, each with its name.
func parts(name, value string) [][2]string {
	all := [][2]string{{name, value}}
	if words := strings.Fields(value); len(words) == 2 && secret.IsName(name) { // As in "Bearer token".
		all = append(all, [2]string{name, words[1]})
	}
	for _, match := range addressPart.FindAllStringSubmatch(value, -1) {
		name, text := cmp.Or(match[2], "password"), match[1]+match[3]
		decoded, _ := url.QueryUnescape(text)
		all = append(all, [2]string{name, text}, [2]string{name, decoded})
	}
	var fields map[string]json.RawMessage // A struct arrives as JSON.
	_ = json.Unmarshal([]byte(value), &fields)
	for name, field := range fields {
		text := string(field)
		_ = json.Unmarshal(field, &text)
		all = append(all, parts(name, text)...)
	}
	return all
}

// hide returns err itself when its text holds no secret.
func (s secrets) hide(err error) error {
	var pairs []string
	for _, found := range s {
		pairs = append(pairs, found.text, "<option "+found.option+">")
	}
	if text := strings.NewReplacer(pairs...).Replace(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

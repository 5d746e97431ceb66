package python

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// longValue is the length from which any option's value is hidden. Hiding
// shorter ones, such as "1" or "true", would garble a traceback.
const longValue = 8

var secretName = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|auth|credential`)

// secrets are the texts from a table's options that an exception in the user's
// code might repeat.
type secrets []secret

type secret struct{ option, text string }

func secretsIn(options map[string]string) secrets {
	var found secrets
	for option, value := range options {
		add := func(name, text string) {
			if len(text) >= longValue || text != "" && secretName.MatchString(name) {
				found = append(found, secret{option, text})
			}
		}
		add(option, value)
		// An HTTP library's errors quote single parts of an address.
		if address, err := url.Parse(value); err == nil {
			password, _ := address.User.Password()
			add("password", password)
			for name, values := range address.Query() {
				add(name, values[0])
			}
		}
	}
	// One secret may hold another, so the longest goes first.
	slices.SortFunc(found, func(a, b secret) int { return cmp.Compare(len(b.text), len(a.text)) })
	return found
}

// hide returns err itself when its text holds no secret.
func (s secrets) hide(err error) error {
	var pairs []string
	for _, secret := range s {
		pairs = append(pairs, secret.text, "<option "+secret.option+">")
	}
	if text := strings.NewReplacer(pairs...).Replace(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

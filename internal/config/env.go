package config

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// references matches ${NAME}, the escape $${, and any other ${, which is an error.
var references = regexp.MustCompile(`\$\$\{|\$\{(?:([A-Za-z_][A-Za-z0-9_]*)\})?`)

// A reference is one ${NAME}, with the text as it is written on either side.
type reference struct{ name, before, after string }

func (r reference) value() (string, error) {
	value, ok := os.LookupEnv(r.name)
	if !ok {
		return "", fmt.Errorf("the environment variable %s is not set", r.name)
	}
	return value, nil
}

// substitute replaces each reference once: what replaces it is not searched again.
func substitute(text string, replace func(reference) (string, error)) (string, error) {
	var result strings.Builder
	at := 0
	for _, match := range references.FindAllStringSubmatchIndex(text, -1) {
		start, end := match[0], match[1]
		result.WriteString(text[at:start])
		at = end
		switch {
		case text[start:end] == "$${":
			result.WriteString("${")
		case match[2] < 0:
			return "", errors.New("write an environment variable as ${NAME}, or $${ for the characters ${")
		default:
			value, err := replace(reference{text[match[2]:match[3]], text[:start], text[end:]})
			if err != nil {
				return "", err
			}
			result.WriteString(value)
		}
	}
	return result.String() + text[at:], nil
}

// Expand replaces each ${NAME} in text with that environment variable.
func Expand(text string) (string, error) { return substitute(text, reference.value) }

// ExpandURL is Expand with each value encoded for its place, so that it stays one part of the URL.
func ExpandURL(template string) (string, error) {
	return substitute(template, func(r reference) (string, error) {
		value, err := r.value()
		if err != nil {
			return "", err
		}
		before, err := Expand(r.before)
		if err != nil {
			return "", err
		}
		scheme, rest, hasHost := strings.Cut(before, "://")
		isDatabase := slices.Contains([]string{"postgres", "postgresql", "mysql", "mariadb"}, scheme)
		switch {
		case !hasHost, !isDatabase && !strings.Contains(rest, "?"):
			return value, nil // A whole URL or a path. Paimon decodes nothing before the ?.
		case isDatabase && r.isHost():
			return hostMarks.Replace(escape(value)), nil
		}
		return escape(value), nil
	})
}

// isHost reports whether the reference stands for a URL's host or port.
func (r reference) isHost() bool {
	_, before, written := strings.Cut(r.before, "://")
	after, _, _ := strings.Cut(r.after, "/")
	after, _, _ = strings.Cut(after, "?")
	return written && !strings.ContainsAny(before, "/?") && !strings.Contains(after, "@")
}

// hostMarks lets one variable hold host:port, an IPv6 address or a list of hosts.
var hostMarks = strings.NewReplacer("%3A", ":", "%5B", "[", "%5D", "]", "%2C", ",")

func escape(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

package config

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/charmap"

	"github.com/scant-sql/scant/internal/textfile"
)

const backslashAdvice = `between double quotes a \ starts an escape: write a path with /, or use single quotes`

func (f *File) decode(saved []byte) (*document, error) {
	text, err := f.text(saved)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	f.lines = keyLines([]byte(text))

	// The version comes first, since a newer file may have keys that are unknown here.
	var head struct {
		Version *int `toml:"version"`
	}
	if err := toml.Unmarshal([]byte(text), &head); err != nil {
		return nil, f.explain(err)
	}
	if v := head.Version; v != nil && (*v < 1 || *v > formatVersion) {
		return nil, f.Place("version").Errorf("the file has format version %d, and this Scant reads version %d: upgrade Scant, or correct the number", *v, formatVersion)
	}
	var doc document
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&doc); err != nil {
		return nil, f.explain(err)
	}
	return &doc, nil
}

// text reads what has no byte-order mark and is not UTF-8 as Notepad's "ANSI" in the West.
func (f *File) text(saved []byte) (string, error) {
	text, err := textfile.Decode(saved)
	if err != nil && !utf8.Valid(saved) && !bytes.HasPrefix(saved, []byte("\uFEFF")) {
		if recoded, recodeErr := charmap.Windows1252.NewDecoder().Bytes(saved); recodeErr == nil && !bytes.ContainsRune(recoded, utf8.RuneError) {
			f.Warnings = append(f.Warnings, f.Path+" is not UTF-8, and is read as Windows-1252: save it as UTF-8 to be sure of its letters")
			return textfile.Decode(recoded)
		}
	}
	return text, err
}

var (
	// quotedInput matches where the parser's messages go on to show part of a value.
	quotedInput = regexp.MustCompile(`( but got|:)? U\+[0-9A-F]+( '.+')?|: strconv.*| -?[0-9]{2,}`)
	wrongType   = regexp.MustCompile(`^cannot (?:decode TOML (.+?) into|store (?:an? )?(.+?) in) `)
)

// explain rewords the parser's errors, which quote the file and name Go's types.
func (f *File) explain(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var errs []error
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			advice := "the file has version, [sources], [settings], [views] and [serve]"
			if len(e.Key()) > 1 && e.Key()[0] == "serve" {
				advice = "see scant serve --help"
			}
			errs = append(errs, Place{f.Path, line}.Errorf("unknown key %q: %s", strings.Join(e.Key(), "."), advice))
		}
		return errors.Join(errs...)
	}
	failure, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	line, _ := failure.Position()
	message := strings.TrimPrefix(failure.Error(), "toml: ")
	switch kind := wrongType.FindStringSubmatch(message); {
	case kind != nil:
		message = fmt.Sprintf("%s cannot be a TOML %s", strings.Join(failure.Key(), "."), kind[1]+kind[2])
	case strings.Contains(message, "escape") || strings.Contains(message, "hex") || strings.Contains(message, "unicode"):
		message = backslashAdvice
	case strings.Contains(message, "start of value") || strings.Contains(message, "expected keyword"):
		message = `this is not a value: put text between straight quotes, as in name = "text"`
	default:
		message = "this is not valid TOML: " + quotedInput.ReplaceAllString(message, "")
	}
	return Place{f.Path, line}.Errorf("%s", message)
}

func lineKey(key []string) string { return strings.Join(key, "\x00") }

// keyLines returns the first line of each key and table. The decoder reports what cannot be parsed.
func keyLines(text []byte) map[string]int {
	lines := map[string]int{}
	var parser unstable.Parser
	var note func(node *unstable.Node, within []string) []string
	note = func(node *unstable.Node, within []string) []string {
		key := slices.Clone(within)
		for parts := node.Key(); parts.Next(); {
			key = append(key, string(parts.Node().Data))
			if len(key) == 1 {
				key[0] = strings.ToLower(key[0]) // As the decoder matches a field.
			}
			if _, ok := lines[lineKey(key)]; !ok {
				lines[lineKey(key)] = parser.Shape(parts.Node().Raw).Start.Line
			}
		}
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for pairs := node.Value().Children(); pairs.Next(); {
				note(pairs.Node(), key)
			}
		}
		return key
	}
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			note(node, table)
		} else {
			table = note(node, nil)
		}
	}
	return lines
}

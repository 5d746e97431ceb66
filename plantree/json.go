package plantree

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
)

// WriteJSON writes the plan as one indented JSON value, with every control character escaped.
func (t *Tree) WriteJSON(out io.Writer) error {
	var encoded, safe bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(t); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if r > '~' && unicode.IsControl(r) { // JSON allows these as they are, and a terminal obeys them.
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := safe.WriteTo(out)
	return err
}

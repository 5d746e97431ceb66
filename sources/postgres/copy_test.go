package postgres

import "testing"

func TestACopyHeaderMayGrow(t *testing.T) {
	const signature = "PGCOPY\n\xff\r\n\x00"
	for header, want := range map[string]bool{
		"\x00\x00\x00\x00" + "\x00\x00\x00\x00":   true,
		"\x00\x00\x80\x01" + "\x00\x00\x00\x02ab": true,
		"\x00\x01\x00\x00" + "\x00\x00\x00\x00":   false, // The rows would have OIDs.
		"\x00\x00\x00\x00" + "\x00\x00\x00\x09":   false,
		"\x00\x00\x00\x00" + "\xff\x00\x00\x00":   false,
		"":                                        false,
	} {
		if rest, ok := cutHeader([]byte(signature + header + "row")); ok != want || ok && string(rest) != "row" {
			t.Errorf("%q: got %q, %v", header, rest, ok)
		}
	}
}

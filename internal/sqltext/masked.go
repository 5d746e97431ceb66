package sqltext

import "strings"

// Masked returns the statement as it was typed, less what could be a secret: the values
// that a source's call is given, and all of a URL but its scheme.
func (s Statement) Masked() string {
	var edits []edit
	callEnd := -1
	for i, token := range s.tokens {
		isSampleOptions := token.is("options") && s.at(i+1).is(":=", "=>")
		if token.Kind == TableFunction && s.at(i-1).is(".") {
			_, closing := s.arguments(i + 1)
			callEnd = max(callEnd, closing)
		} else if isSampleOptions {
			_, closing := s.arguments(i + 2)
			callEnd = max(callEnd, closing)
		}
		scheme, _, isURL := strings.Cut(token.value(), "://")
		switch {
		case i < callEnd && token.Kind == String:
			edits = append(edits, edit{token.Start, token.end(), "'…'"})
		case isURL:
			edits = append(edits, edit{token.Start, token.end(), QuoteString(scheme + "://…")})
		}
	}
	s.edits = nil
	return s.edited(edits)
}

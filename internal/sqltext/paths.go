package sqltext

import "strings"

// MovePaths returns the statement with each literal that is surely the path of a file
// to read changed to what move returns for it: one that stands for a table, and the
// first argument of a function that reads files.
func (s Statement) MovePaths(move func(path string) string) Statement {
	replace := func(token Token) {
		if moved := move(token.value()); strings.HasPrefix(token.Text, "'") && moved != token.value() {
			s.edits = append(s.edits[:len(s.edits):len(s.edits)], edit{token.Start, token.end(), QuoteString(moved)})
		}
	}
	for i, token := range s.tokens {
		switch {
		case token.Kind == TableName:
			replace(token)
		case token.Kind != TableFunction || s.at(i-1).is(".") || !readsFiles(token.value()):
		case s.at(i + 2).is("["):
			items, _ := s.arguments(i + 2)
			for _, item := range items {
				replace(s.at(item))
			}
		default:
			replace(s.at(i + 2))
		}
	}
	return s
}

func readsFiles(function string) bool {
	function = strings.ToLower(function)
	return strings.HasPrefix(function, "read_") || strings.HasPrefix(function, "parquet_") || function == "glob" || function == "sniff_csv"
}

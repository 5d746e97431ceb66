package output

import "regexp"

// FormulaPattern matches the text that a spreadsheet could take for a formula, in
// the syntax of both Go and DuckDB. Some accept the full-width signs.
const FormulaPattern = `^(?:[\t\r\n]|[\s\x{A0}\x{3000}\x{FEFF}]*[-=+@－＝＋＠])`

var formula = regexp.MustCompile(FormulaPattern)

// escapeFormula puts a ' before the field at the end of line, if it could be a formula.
func escapeFormula(line []byte, start int) []byte {
	if !formula.Match(line[start:]) {
		return line
	}
	line = append(line, 0)
	copy(line[start+1:], line[start:])
	line[start] = '\''
	return line
}

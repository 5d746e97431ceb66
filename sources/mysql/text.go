package mysql

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

func (d dialect) textCall(name string, args []sqldb.Operand, result arrow.DataType) (sqldb.Operand, error) {
	values := make([]string, len(args))
	var total size
	for i, arg := range args {
		values[i] = d.Value(arg)
		total = size{total.characters + factsOf(arg).characters, total.bytes + factsOf(arg).bytes}
	}
	list, own := strings.Join(values, ", "), factsOf(args[0]).size
	recased := size{own.characters, own.characters * utf8.UTFMax}
	switch {
	case name == "substring" || name == "left" || name == "right":
		return d.part(name, args, list)
	case !sqldb.AllText(args):
	case name == "length" && len(args) == 1:
		return numberUpTo(float64(own.characters), result, "CHAR_LENGTH("+list+")"), nil
	case name == "strlen" && len(args) == 1:
		return numberUpTo(float64(own.bytes), result, "LENGTH("+list+")"), nil
	case name == "instr" && len(args) == 2:
		return numberUpTo(float64(own.characters+1), result, "INSTR("+list+")"), nil
	case name == sqldb.LowerASCII:
		return textUpTo(recased, "LOWER("+list+")"), nil
	case name == sqldb.UpperASCII:
		return textUpTo(recased, "UPPER("+list+")"), nil
	case name == "||":
		return d.built(total, "CONCAT("+list+")")
	case name == "concat": // It passes over NULLs.
		return d.built(total, "CONCAT_WS('', "+list+")")
	case name == "replace" && len(args) == 3:
		return d.built(replacedSize(own, args[1], factsOf(args[2]).size), "REPLACE("+list+")")
	case (name == "trim" || name == "ltrim" || name == "rtrim") && len(args) <= 2:
		return d.trim(name, args)
	}
	return args[0], d.noFunction(name, args...)
}

// replacedSize bounds text in which each occurrence of old has been replaced.
func replacedSize(text size, old sqldb.Operand, replacement size) size {
	constant, _ := sqldb.Constant[string](old)
	grow := func(length, old, replacement int64) int64 {
		factor := math.Ceil(float64(replacement) / float64(max(1, old)))
		return int64(min(float64(length)*max(1, factor), math.MaxUint32))
	}
	return size{
		grow(text.characters, int64(utf8.RuneCountInString(constant)), replacement.characters),
		grow(text.bytes, int64(len(constant)), replacement.bytes),
	}
}

// built refuses text for which the server might have no room.
func (d dialect) built(size size, sql string) (sqldb.Operand, error) {
	if size.bytes > d.maxPacket {
		return sqldb.Operand{}, fmt.Errorf("%s gives NULL for text longer than its max_allowed_packet, and this may be", d.Name())
	}
	return textUpTo(size, sql), nil
}

// part writes substring, left or right.
func (d dialect) part(name string, args []sqldb.Operand, list string) (sqldb.Operand, error) {
	size := factsOf(args[0]).size
	for i, arg := range args[1:] {
		isStart := name == "substring" && i == 0
		n, ok := sqldb.Constant[int64](arg)
		if !ok || n < 0 || n > math.MaxInt32 || isStart && n == 0 {
			return args[0], fmt.Errorf("%s's %s is the same only for a constant position from 1 and length from 0", d.Name(), name)
		}
		if !isStart {
			size.characters, size.bytes = min(size.characters, n), min(size.bytes, n*utf8.UTFMax)
		}
	}
	return textUpTo(size, strings.ToUpper(name)+"("+list+")"), nil
}

// trim needs a pattern for more than one character, as the server's TRIM takes them for a word.
func (d dialect) trim(name string, args []sqldb.Operand) (sqldb.Operand, error) {
	input, size := d.Value(args[0]), factsOf(args[0]).size
	characters, ok := sqldb.Spaces, true
	if len(args) == 2 {
		characters, ok = sqldb.Constant[string](args[1])
	}
	switch {
	case !ok || characters == "":
		return args[0], fmt.Errorf("%s trims the same only constant characters", d.Name())
	case utf8.RuneCountInString(characters) == 1:
		side := map[string]string{"trim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"}[name]
		return textUpTo(size, fmt.Sprintf("TRIM(%s %s FROM %s)", side, d.constant(characters), input)), nil
	case size.bytes > maxSortBytes:
		return args[0], fmt.Errorf("%s may give up matching a pattern in text this long", d.Name())
	}
	set := ""
	for _, r := range characters {
		set += fmt.Sprintf(`\x{%X}`, r)
	}
	leading, trailing := `\A[`+set+`]++`, `(?<![`+set+`])[`+set+`]++\z`
	pattern := map[string]string{"trim": leading + "|" + trailing, "ltrim": leading, "rtrim": trailing}[name]
	escaped := "'" + strings.ReplaceAll(pattern, `\`, `\\`) + "'"
	return textUpTo(size, fmt.Sprintf("CAST(REGEXP_REPLACE(%s, %s, '') AS CHAR(%d))", input, escaped, size.characters)), nil
}

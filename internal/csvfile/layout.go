package csvfile

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// A layout says where a file's table is.
type layout struct {
	dialect
	// skip counts the lines above the table, and title is the first of them that was not asked to be skipped.
	skip  int
	title string
	width int
	// padded is set if a space follows each delimiter.
	padded bool
}

// findLayout looks at the head of a file, and leaves the reader at the table's first row.
// named is the delimiter that the file's name suggests, if any.
func findLayout(r *reader, options Options, named string) (layout, error) {
	if err := r.fill(); err != nil {
		return layout{}, err
	}
	if bytes.IndexByte(r.rest[:min(len(r.rest), 2)], 0) >= 0 {
		return layout{}, fmt.Errorf("line 1 is not UTF-8 text: name the file's encoding, as in encoding = 'utf-16le'")
	}
	skip, _ := strconv.Atoi(options.Text("skip"))
	var declared string
	if first := r.firstRecords(dialect{delimiter: ","}, 1); len(first) == 1 {
		if named, ok := bytes.CutPrefix(bytes.Trim(first[0].raw, `"`), []byte("sep=")); ok && len(named) == 1 {
			declared, skip = string(named), max(skip, 1) // This line is meant for Excel.
		}
	}
	if err := r.skipLines(skip); err != nil {
		return layout{}, err
	}

	if bytes.HasPrefix(r.rest, []byte("```")) && !options.has("skip") {
		return layout{}, fmt.Errorf("line %d is a Markdown code fence: delete it, and the one at the end", r.lines+1)
	}
	t := chooseDialect(r, options, declared)
	// A lone name in the first row then heads one column, and is no title above a table with another delimiter.
	if rows := withoutEmpty(t.rows); named != "" && declared == "" && t.width > 1 && len(rows[0].fields) == 1 && !options.isOff("auto_detect") {
		t = chooseDialect(r, options, named)
	}
	l := layout{dialect: t.dialect, skip: skip}
	rows := withoutEmpty(t.rows)
	if len(rows) == 0 {
		r.dialect = l.dialect
		return l, nil
	}
	if !options.has("skip") && !options.isOff("header") && !options.isOff("auto_detect") {
		start, err := findStart(rows, t, options.lenient())
		if err != nil {
			return l, err
		}
		if start > 0 {
			l.title = excerpt(rows[0].raw)
		}
		rows = rows[start:]
	}
	first := rows[0]
	if !options.isOff("header") || !options.isOn(keepEmptyRows) {
		l.skip = first.line - 1
	}
	l.width = len(first.fields)
	l.padded = l.width > 1 && !options.has("delim") && bytes.Contains(first.raw, []byte(l.delimiter+" ")) &&
		!slices.ContainsFunc(first.fields[1:], func(f field) bool { return !f.quoted && !bytes.HasPrefix(f.text, []byte(" ")) })
	err := r.skipLines(l.skip)
	r.dialect = l.dialect
	return l, err
}

// skipLines reads on until count lines of the file have gone, whatever quotes they hold.
func (r *reader) skipLines(count int) error {
	d := r.dialect
	defer func() { r.dialect = d }()
	for r.dialect = (dialect{delimiter: ","}); r.lines < count; {
		if _, err := r.next(); err == io.EOF {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// findStart returns which of the rows is the table's first. Those above it are titles.
func findStart(rows []record, t trial, lenient bool) (int, error) {
	afterGap := func(i int) bool {
		return i > 0 && rows[i].line > rows[i-1].line+1+bytes.Count(rows[i-1].raw, []byte("\n"))
	}
	// heads reports whether a row is names, above numbers or dates.
	heads := func(i int) bool {
		return rows[i].isNames() && slices.ContainsFunc(rows[i+1:], func(row record) bool { return row.typed() > 0 })
	}
	unsure := func(from, to int, otherwise string) error {
		return fmt.Errorf("line %d (%s) could be the header, or a title above line %d: set skip = %d if it is a title, and %s if not",
			rows[from].line, excerpt(rows[from].raw), rows[to].line, rows[to].line-1, otherwise)
	}

	if t.width == 1 {
		start := 0
		for start+1 < len(rows) && bytes.HasPrefix(rows[start].raw, []byte("# ")) {
			start++
		}
		switch next := start + 1; {
		case next+1 >= len(rows) || !afterGap(next) || afterGap(next+1) || !rows[start].isNames() || !rows[next].isNames():
			return start, nil
		case rows[next+1].typed() > 0:
			return next, nil
		default:
			return 0, unsure(start, next, fmt.Sprintf("skip = %d", rows[start].line-1))
		}
	}

	// A title that was typed has fewer fields than the table.
	start := slices.IndexFunc(rows, func(row record) bool { return len(row.fields) == t.width && !row.isRemarkAbove(t.width) })
	if start > 0 {
		above := rows[:start]
		isTitle := func(row record) bool {
			return row.isRemark() || row.filled() == 1 && row.typed() == 0 && len(row.fields) < t.width
		}
		isBare := !slices.ContainsFunc(above, func(row record) bool { return !isTitle(row) })
		isShort := !slices.ContainsFunc(above, func(row record) bool { return row.filled() > max(2, t.width/2) })
		switch {
		case isShort && afterGap(start) && rows[start].isNames(), isBare && (heads(start) || above[0].isRemark()):
		case lenient && !rows[start].isNames():
			return 0, nil
		case isBare && start == 1 && t.width == 2 && t.delimiter == ",": // Or one column of values like Doe, Jane.
			return 0, unsure(0, start, "delim = ';'")
		case isBare, isShort && heads(start) && len(rows[0].fields) < t.width-1:
		default:
			return 0, nil // The rows that do not fit the first are reported as they are read.
		}
	}
	start = max(start, 0)

	// A spreadsheet pads its title with separators.
	used := 0
	for _, row := range rows[start:] {
		used = max(used, row.used())
	}
	isFull := func(row record) bool {
		return row.filled() >= used || row.filled() == used-1 && row.fields[0].isEmpty() && used > 2
	}
	if first := rows[start]; first.fields[0].isEmpty() && first.filled() == used-1 {
		return start, nil // A first column of row labels often has no name.
	}
	next := start
	for next < len(rows) && !isFull(rows[next]) && rows[next].filled() <= max(2, used/2) {
		next++
	}
	switch {
	case next == start || next == len(rows) || !rows[next].isNames() || !isFull(rows[next]):
		return start, nil
	case afterGap(next), heads(next), rows[start].filled() == 1 && next == start+1 && used > 2:
		return next, nil
	}
	return 0, unsure(start, next, fmt.Sprintf("skip = %d", rows[start].line-1))
}

// isRemarkAbove tells "# made on Monday, by Ann" from a header such as "#,name".
func (r *record) isRemarkAbove(width int) bool {
	return bytes.HasPrefix(r.raw, []byte("# ")) && bytes.Contains(r.raw, []byte(", ")) && width == 2
}

// typed counts the fields that are numbers or dates.
func (r *record) typed() (n int) {
	for _, f := range r.fields {
		if kind := classify(f.trimmed()).kind; kind == number || kind == date {
			n++
		}
	}
	return n
}

func (r *record) isNames() bool { return r.typed() == 0 }

// excerpt quotes the start of some text for a message.
func excerpt(text []byte) string {
	if runes := bytes.Runes(text[:min(len(text), 400)]); len(runes) > 60 {
		return strconv.Quote(string(runes[:60]) + "…")
	}
	return strconv.Quote(string(text))
}

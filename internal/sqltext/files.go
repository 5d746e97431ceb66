package sqltext

import "strings"

// A FileRead is a place where a statement may read files: a table's name, a call of
// a function such as read_csv, or the source of a COPY.
type FileRead struct {
	// Function is in lower case, and empty but for a call.
	Function string
	// Path is set if the files are given as one name, and PathsSQL otherwise.
	Path, PathsSQL string
	// Table is set for a name that is not in single quotes, such as orders.csv, which may be a table's.
	Table   []string
	Options []FileOption
	// Into is set for a COPY, as a query of the columns that it fills.
	Into string

	// first and last are its tokens. A COPY's run from its path to the statement's end.
	first, last int
	pathText    string
}

// A FileOption is a named argument, or an option of COPY.
type FileOption struct {
	// SQL is an expression for its value.
	Name, SQL string
	text      string
}

// A FileChange says how to read in place of what was written.
type FileChange struct {
	// Function is for a table's name or a call.
	Function string
	// Paths, unless nil, are read instead.
	Paths []string
	// Add holds options as SQL. Keep says which of those written stay.
	Add  map[string]string
	Keep func(name string) bool
	// Replace, if set, is as in SELECT * REPLACE (…).
	Replace string
}

// ChangeFileReads returns the statement's text with the changes that change returns, which may be nil.
// A call that is changed gets a qualified name, and such calls are passed over, so a second pass changes nothing.
func (s Statement) ChangeFileReads(change func(FileRead) (*FileChange, error)) (string, error) {
	var edits []edit
	for i := 0; i < len(s.tokens); i++ {
		read, ok := s.fileReadAt(i)
		if !ok {
			continue
		}
		changed, err := change(read)
		if err != nil {
			return "", err
		} else if changed != nil {
			edits, i = append(edits, s.changed(read, changed)), read.last
		}
	}
	return s.edited(edits), nil
}

func (s Statement) fileReadAt(i int) (FileRead, bool) {
	token := s.tokens[i]
	switch {
	case token.Kind == TableFunction && !s.at(i-1).is(".") && !s.at(i-1).is("call"):
		return s.fileCall(i)
	case token.Kind == TableName && !s.at(i+1).is(".") && !s.at(i-1).is("to", "into", "copy", "update") && (!s.at(i-1).is("table") || !s.StartsWith("create", "drop", "alter")):
		name, first := s.nameEndingAt(i)
		read := FileRead{Path: strings.Join(name, "."), first: first, last: i}
		if read.pathText = QuoteString(read.Path); !strings.HasPrefix(token.Text, "'") {
			read.Table = name
		}
		return read, true
	case s.StartsWith("copy") && !s.at(1).is("(", "from") && s.at(i-1).is("from"):
		return s.copyFrom(i)
	}
	return FileRead{}, false
}

func (s Statement) fileCall(name int) (FileRead, bool) {
	arguments, closing := s.list(name + 1)
	if closing < 0 || len(arguments) == 0 {
		return FileRead{}, false
	}
	read := FileRead{Function: strings.ToLower(s.at(name).value()), first: name, last: closing}
	read.setPaths(s, arguments[0])
	for _, argument := range arguments[1:] {
		if argument.end < argument.first+3 || !s.at(argument.first+1).is("=", ":=", "=>") {
			return read, false
		}
		read.Options = append(read.Options, FileOption{
			Name: s.at(argument.first).value(), SQL: s.constant(argument.first+2, argument.end), text: s.slice(argument.first, argument.end).Text(),
		})
	}
	return read, true
}

func (r *FileRead) setPaths(s Statement, at span) {
	r.pathText = s.slice(at.first, at.end).Text()
	if token := s.at(at.first); at.end == at.first+1 && token.Kind != bound && token.value() != token.Text {
		r.Path = token.value()
	} else {
		r.PathsSQL = s.constant(at.first, at.end)
	}
}

func (s Statement) copyFrom(path int) (FileRead, bool) {
	_, next := s.nameStartingAt(1)
	read := FileRead{Into: "FROM " + s.slice(1, next).Text(), first: path, last: len(s.tokens) - 1}
	if s.at(next).is("(") && path-2 > next+1 {
		read.Into = "SELECT " + s.slice(next+1, path-2).Text() + " " + read.Into
	}
	at := path + 1
	if s.at(path).is("(") {
		_, closing := s.arguments(path)
		at = closing + 1
	}
	if at <= path || at > len(s.tokens) {
		return read, false
	}
	read.setPaths(s, span{path, at})
	if s.at(at).is("with") {
		at++
	}
	add := func(name Token, first, end int) {
		option := FileOption{Name: name.value(), SQL: "true", text: name.Text}
		if end > first {
			option.SQL, option.text = s.constant(first, end), name.Text+" "+s.slice(first, end).Text()
		}
		if name.is("force_not_null") {
			option.SQL = "true"
		}
		read.Options = append(read.Options, option)
	}
	if s.at(at).is("(") {
		options, closing := s.list(at)
		for _, option := range options {
			add(s.at(option.first), option.first+1, option.end)
		}
		return read, closing == read.last
	}
	for ; at < len(s.tokens); at++ { // the older form: DELIMITER AS ';' CSV HEADER
		switch name := s.at(at); {
		case name.is("csv"):
			read.Options = append(read.Options, FileOption{"format", "'csv'", "FORMAT csv"})
		case name.is("header"):
			add(name, at, at)
		case name.is("delimiter", "null", "quote", "escape", "encoding") && at+1 < len(s.tokens):
			if at++; s.at(at).is("as") && at+1 < len(s.tokens) {
				at++
			}
			add(name, at, at+1)
		default:
			return read, false
		}
	}
	return read, true
}

// constant returns some tokens as an expression. As DuckDB does for an argument, it takes a bare name for a text.
func (s Statement) constant(first, end int) string {
	part := s.slice(first, end)
	if part.Mentions("select", "from") {
		return part.Text()
	}
	var edits []edit
	for i, token := range part.tokens {
		isWord := token.Kind != bound && strings.IndexFunc(token.Text, func(r rune) bool { return r == '"' || r|0x20 >= 'a' && r|0x20 <= 'z' }) == 0
		if isWord && !strings.HasSuffix(token.Text, "'") && !token.is("true", "false", "null") &&
			part.at(i-1).is("", "[", ",", ":") && part.at(i+1).is("", "]", ",", "}") {
			edits = append(edits, edit{token.Start, token.end(), QuoteString(token.value())})
		}
	}
	return part.edited(edits)
}

package sqltext

// guardLimits gives each limit that has no offset one of 0. DuckDB 2.0.0 deletes such a
// limit if it thinks that there are too few rows to meet it, and counts them wrongly above
// a join with an aggregate: WHERE x > (SELECT avg(y) FROM five_rows) LIMIT 7 gives every row.
// A subquery in a select list is left alone, as its text is its column's name.
func (s Statement) guardLimits() []edit {
	// A level is the tokens between a pair of brackets, or those outside all.
	type level struct {
		limit                   *Token
		hasOffset, inSelectList bool
		named                   bool
	}
	var edits []edit
	levels := []level{{}}
	end := func() {
		if l := levels[len(levels)-1]; l.limit != nil && !l.hasOffset && !l.named {
			edits = append(edits, edit{l.limit.Start, l.limit.Start, "OFFSET 0 "})
		}
		levels = levels[:len(levels)-1]
	}
	for i, token := range s.tokens {
		switch l := &levels[len(levels)-1]; {
		case token.is("("):
			levels = append(levels, level{named: l.named || l.inSelectList})
		case token.is(")") && len(levels) > 1:
			end()
		case token.is("select", "returning"):
			l.inSelectList = true
		case token.is("from", "where", "union", "except", "intersect") && !s.at(i-1).is("distinct"):
			l.inSelectList = false
		case token.is("offset") && !s.at(i-1).is(".", "as"):
			l.hasOffset = true
		case token.is("limit") && s.at(i+1).isCount(), token.is("fetch") && s.at(i+1).is("first", "next") && s.at(i+2).isCount():
			l.limit = &token
		}
	}
	end()
	return edits
}

func (t Token) isCount() bool { return t.Kind == Number || t.Kind == String || t.Kind == bound }

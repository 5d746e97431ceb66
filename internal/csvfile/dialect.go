package csvfile

import (
	"bytes"
	"slices"
	"strings"
)

// layoutRows is how many rows decide a file's dialect and where its table starts.
const layoutRows = 1000

var delimiters = []string{",", ";", "\t", "|"}

// A trial is the head of a file as one dialect reads it.
type trial struct {
	dialect
	rows []record
	// width is the commonest number of fields above one, and fitting counts the rows that have it.
	width, fitting int
	// typed is the share of the fields that are numbers or dates.
	typed float64
}

// namedDelimiter returns the delimiter that a path's ending stands for, if it leaves no choice.
func namedDelimiter(path string) string {
	if strings.HasSuffix(Uncompressed(strings.ToLower(path)), ".tsv") {
		return "\t"
	}
	return ""
}

// chooseDialect returns the dialect that makes the best table of the reader's head.
// The user's options, and then declared, if it is set, narrow the choice.
func chooseDialect(r *reader, options Options, declared string) trial {
	candidates := delimiters
	switch given := strings.ReplaceAll(options.Text("delim"), `\t`, "\t"); {
	case given != "":
		candidates = []string{given}
	case declared != "":
		candidates = []string{declared}
	case options.isOff("auto_detect"):
		candidates = []string{","}
	}
	var best trial
	for i, delimiter := range candidates {
		if i > 0 && !bytes.Contains(r.rest, []byte(delimiter)) {
			continue
		}
		if t := chooseQuotes(r, options, delimiter); i == 0 || t.beats(best) {
			best = t
		}
	}
	if len(candidates) == 1 || best.width > 1 && !best.isOneColumn() {
		return best
	}
	// One column needs a delimiter that cuts none of its values.
	for _, delimiter := range append(slices.Clone(delimiters), "\x1f") {
		if t := chooseQuotes(r, options, delimiter); t.width == 1 {
			return t
		}
	}
	return best
}

func chooseQuotes(r *reader, options Options, delimiter string) trial {
	given := func(name string, otherwise byte) byte {
		if options.has(name) {
			return (options.Text(name) + "\x00")[0]
		}
		return otherwise
	}
	with := func(quote, escape byte) trial {
		return try(r, dialect{delimiter, quote, given("escape", escape), given("comment", 0)})
	}
	quote := given("quote", '"')
	usual := with(quote, quote)
	switch {
	case options.isOff("auto_detect"):
	case usual.misquoted():
		if t := with(quote, '\\'); !t.misquoted() {
			return t
		}
		if !options.has("quote") && (delimiter == "\t" || !usual.quotes()) && !usual.leavesQuoteOpen() {
			return with(0, 0)
		}
	case !options.has("quote") && !usual.quotes() && bytes.IndexByte(r.rest, '\'') >= 0:
		if t := with('\'', '\''); t.quotes() && !t.misquoted() && !t.spansLines() && t.fitting >= usual.fitting {
			return t
		}
	}
	return usual
}

func try(r *reader, d dialect) trial {
	t := trial{dialect: d, rows: r.firstRecords(d, layoutRows), width: 1}
	// A quote that the end of the head cuts short is no fault.
	if last := slices.IndexFunc(t.rows, func(row record) bool { return row.misquoted }); last > 0 && !r.atEnd && t.opensQuote(t.rows[last]) {
		t.rows = t.rows[:last]
	}
	counts := map[int]int{}
	var fields, typed float64
	for i, row := range t.rows {
		width := len(row.fields)
		if row.isEmpty() || width == 1 {
			continue
		}
		if counts[width]++; counts[width] >= t.fitting {
			t.width, t.fitting = width, counts[width]
		}
		if i < 20 {
			fields, typed = fields+float64(width), typed+float64(row.typed())
		}
	}
	t.typed = typed / max(fields, 1)
	return t
}

func (t trial) beats(other trial) bool {
	switch {
	case t.fitting != other.fitting:
		return t.fitting > other.fitting
	case t.misquoted() != other.misquoted():
		return other.misquoted()
	case t.typed != other.typed:
		return t.typed > other.typed // 1,5;2,5
	}
	return t.width > other.width
}

// isOneColumn reports whether the delimiter only turns up in some values, or within numbers.
func (t trial) isOneColumn() bool {
	rows := withoutEmpty(t.rows)
	if len(rows[0].fields) > 1 {
		return false
	}
	if !slices.ContainsFunc(rows[1:], func(row record) bool { return classify(row.raw).kind != number }) {
		return true
	}
	first := slices.IndexFunc(rows, func(row record) bool { return len(row.fields) == t.width })
	if rows[first].isNames() && slices.ContainsFunc(rows[first:], func(row record) bool { return row.typed() > 0 }) && t.fitting > 1 {
		return false
	}
	return t.fitting < 2 || 5*t.fitting < 4*(len(rows)-first)
}

func (t trial) misquoted() bool {
	return slices.ContainsFunc(t.rows, func(row record) bool { return row.misquoted })
}

func (t trial) leavesQuoteOpen() bool { return slices.ContainsFunc(t.rows, t.opensQuote) }

func (t trial) opensQuote(row record) bool {
	return row.misquoted && bytes.Count(row.raw, []byte{t.quote})%2 == 1 && t.delimiter != "\t"
}

func (t trial) spansLines() bool {
	return slices.ContainsFunc(t.rows, func(row record) bool { return bytes.ContainsAny(row.raw, "\r\n") })
}

func (t trial) quotes() bool {
	return slices.ContainsFunc(t.rows, func(row record) bool {
		return slices.ContainsFunc(row.fields, func(f field) bool { return f.quoted })
	})
}

func withoutEmpty(rows []record) []record {
	return slices.DeleteFunc(slices.Clone(rows), func(row record) bool { return row.isEmpty() })
}

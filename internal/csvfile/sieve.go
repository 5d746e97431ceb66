package csvfile

import "bytes"

// A sieve passes blocks of rows that plainly satisfy a survey's guards, at about a byte a cycle.
// It is a state machine: the entry at a state plus a byte is the next state.
// What it does not pass is not wrong, but is looked at row by row.
type sieve []uint32

// States are multiples of 256.
const (
	rejected uint32 = iota * 256
	rowStart
)

// A place is a state of the machine: what it has seen of a row.
type place struct {
	column int
	// filled is set once the row has a value.
	filled, afterCR  bool
	inQuotes, closed bool
	// length counts a value's bytes, as far as its guard cares, and run its latest digits.
	length, run int
	// complete is set if the guard allows the value so far, and zero after a leading 0.
	complete, zero bool
}

// newSieve tabulates step, for the places that can be reached. It returns nil for a dialect that it cannot follow.
func (s *survey) newSieve(guards []guard) sieve {
	if len(s.delimiter) > 1 || s.comment != 0 {
		return nil
	}
	table := make(sieve, rowStart)
	places, states := []place{{}}, map[place]uint32{{}: rowStart}
	for i := 0; i < len(places); i++ {
		last, state := place{column: -1}, rejected
		for c := range 256 {
			next, ok := s.step(places[i], byte(c), guards)
			if !ok {
				table = append(table, rejected)
				continue
			}
			if next != last { // Most bytes lead where the one before did.
				if last, state = next, states[next]; state == rejected {
					state = rowStart + 256*uint32(len(places))
					states[next], places = state, append(places, next)
				}
			}
			table = append(table, state)
		}
	}
	return table
}

func (s *survey) step(p place, c byte, guards []guard) (_ place, ok bool) {
	g := anything
	if p.column < len(guards) {
		g = guards[p.column]
	}
	isQuote, isWhole := c == s.quote && c != 0, p.length == 0 || p.complete
	switch {
	case p.afterCR:
		return place{}, c == '\n'
	case p.inQuotes && isQuote:
		p.inQuotes, p.closed = false, true
		return p, true
	case p.inQuotes && c == s.escape:
		return p, false
	case p.inQuotes:
		return p.with(c, g)
	case c == s.delimiter[0]:
		return place{column: min(p.column+1, max(len(guards), 1)), filled: p.filled}, isWhole
	case c == '\n' || c == '\r':
		isBlank := p == place{} && s.width > 1 && !s.options.isOn(keepEmptyRows)
		return place{afterCR: c == '\r'}, isBlank || p.filled && isWhole && p.column+1 >= len(guards)
	case isQuote && p.closed:
		p.inQuotes, p.closed = true, false
		return p, g == anything && s.escape == s.quote
	case isQuote:
		p.inQuotes = true
		return p, p.length == 0
	case p.closed:
		return p, false
	}
	return p.with(c, g)
}

// with adds a byte to the value. It passes nothing that guard.allows would not.
func (p place) with(c byte, g guard) (_ place, ok bool) {
	isDigit := c-'0' <= 9
	p.filled = p.filled || c > ' '
	switch {
	case g == anything:
		p.length, p.complete = 1, true
		return p, true
	case g == wholeNumber:
		ok = isDigit && !p.zero || c == '-' && p.length == 0
		p.length, p.complete, p.zero = 1, isDigit, c == '0' && !p.complete
		return p, ok
	case p.length == len("2006-01-02"):
		return p, g == dateAndTime && p.complete
	}
	// A run of 4 is the year, and stays.
	if p.length++; p.run < 4 {
		if p.run++; !isDigit {
			p.run = 0
		}
	}
	p.complete = p.run == 4 && p.length >= len("1/2/2006")
	return p, true
}

// passes takes whole rows. It follows four stretches at once, since each step waits for the one before.
func (v sieve) passes(rows []byte) bool {
	var parts [4][]byte
	for i := range parts {
		end := len(rows) / (len(parts) - i)
		if at := bytes.IndexByte(rows[end:], '\n'); at >= 0 {
			end += at + 1
		}
		parts[i], rows = rows[:end], rows[end:]
	}
	n := min(len(parts[0]), len(parts[1]), len(parts[2]), len(parts[3]))
	for i, state := range v.follow(parts[0][:n], parts[1], parts[2], parts[3]) {
		for _, c := range parts[i][n:] {
			state = v[state+uint32(c)]
		}
		if state != rowStart {
			return false
		}
	}
	return true
}

func (v sieve) follow(a, b, c, d []byte) [4]uint32 {
	b, c, d = b[:len(a)], c[:len(a)], d[:len(a)]
	w, x, y, z := rowStart, rowStart, rowStart, rowStart
	for i := range a {
		w, x, y, z = v[w+uint32(a[i])], v[x+uint32(b[i])], v[y+uint32(c[i])], v[z+uint32(d[i])]
	}
	return [4]uint32{w, x, y, z}
}

package csvfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Past its sample, DuckDB rejects most values that do not fit their column, but not all:
// it rounds 1.5 to an integer, reads 007 as 7, takes 01/02/03 for the year 1, drops a time
// from a date, and makes a row of bare separators. A skim looks for just those.

// A guard is what a skim asks of a column's values.
type guard uint8

const (
	anything guard = iota
	wholeNumber
	dateOnly
	dateAndTime
)

// errUnusual says that a file needs a survey of every row.
var errUnusual = errors.New("the rest of the file is not like its head")

// sectionSize is the least that is worth a goroutine.
const sectionSize = 4 << 20

// guards ends at the last column that needs one.
func (s *survey) guards() []guard {
	guards := make([]guard, len(s.columns))
	end := 0
	for i := range s.columns {
		switch c := &s.columns[i]; {
		case c.holds() == number && !c.fine && !c.declared:
			guards[i], end = wholeNumber, i+1
		case c.holds() == date && !s.options.has(c.formatOption()):
			if guards[i], end = dateOnly, i+1; c.fine {
				guards[i] = dateAndTime
			}
		}
	}
	return guards[:end]
}

func (g guard) allows(value []byte) bool {
	switch {
	case g == anything || len(value) == 0:
		return true
	case g == wholeNumber:
		return isInteger(value)
	case len(value) < 8 || g == dateOnly && len(value) > 10:
		return false
	}
	for at := 0; at <= 6; { // The year has four digits.
		n := digits(value[at:])
		if n >= 4 {
			return true
		}
		at += n + 1
	}
	return false
}

// skimFile skims what the survey has not read of a file that is stored as it is read, from offset on.
func (s *survey) skimFile(ctx context.Context, file *os.File, offset, size int64) error {
	sections := min(int64(runtime.GOMAXPROCS(0)), (size-offset)/sectionSize)
	if sections > 1 && s.ending != "\r" {
		if err := s.skimSections(ctx, file, offset, size, sections); !errors.Is(err, errUnusual) {
			return err
		}
		// A section may have begun within a quoted text of several lines.
	}
	return s.skim(newReader(ctx, io.NewSectionReader(file, offset, size-offset), s.dialect))
}

func (s *survey) skimSections(ctx context.Context, file *os.File, offset, size, sections int64) error {
	group, ctx := errgroup.WithContext(ctx)
	for start, left := offset, sections; start < size; left-- {
		end := start + (size-start)/left
		line := newReader(ctx, io.NewSectionReader(file, end, size-end), dialect{delimiter: ","})
		if _, err := line.next(); err != nil && err != io.EOF {
			return errors.Join(err, group.Wait())
		}
		end += line.offset
		section := io.NewSectionReader(file, start, end-start)
		group.Go(func() error { return s.skim(newReader(ctx, section, s.dialect)) })
		start = end
	}
	return group.Wait()
}

// skim returns errUnusual if DuckDB might misread one of the reader's rows.
func (s *survey) skim(r *reader) error {
	guards, sieve := s.guards(), s.sieve
	endsInTotal := s.last != nil
	var sifted int64
	for {
		if sieve != nil && r.offset >= sifted {
			// The last row that is buffered is left, as it may be the file's last.
			rows := r.rest[:bytes.LastIndexByte(bytes.TrimRight(r.rest, "\r\n"), '\n')+1]
			if sifted = r.offset + int64(len(rows)); len(rows) == 0 {
				sifted += int64(len(r.rest))
			} else if sieve.passes(rows) {
				r.consume(len(rows))
			}
		}
		row, err := r.next()
		if err == io.EOF && !endsInTotal {
			return nil
		} else if err == io.EOF {
			return errUnusual
		} else if err != nil {
			return err
		}
		switch role := s.roleOf(row); {
		case role == emptyRow && len(row.raw) == 0 && s.width > 1 && !s.options.isOn(keepEmptyRows):
		case role == misfit && s.options.lenient(), role == remark && s.comment != 0:
		case role != tableRow:
			return errUnusual
		default:
			for i, g := range guards {
				if value := row.fields[i].trimmed(); !g.allows(value) && !s.isNull(value) {
					return errUnusual
				}
			}
			endsInTotal = isTotal(row) && !s.options.isOn(keepTotalRow)
		}
	}
}

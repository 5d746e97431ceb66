package csvfile

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/internal/sqltext"
)

// A file is what has been found out about one, as it was then.
type file struct {
	path string
	info os.FileInfo
	// survey is nil for JSON.
	survey *survey
	verdict
	// checked is set once nothing past the head can be misread.
	checked bool
	// copied is the path of its tidied copy, if it has one.
	copied string
}

func (f *file) isCurrent(info os.FileInfo) bool {
	return os.SameFile(f.info, info) && f.info.Size() == info.Size() && f.info.ModTime().Equal(info.ModTime())
}

// examine surveys the head, and every row only if the head or a skim of the rest finds a reason.
func (f *file) examine(ctx context.Context, request *Request, unquoted bool) error {
	o, err := open(f.path, request.Options)
	if err != nil {
		return err
	}
	defer o.close()
	defer func() {
		if o.encoding != "" {
			f.untidy, f.notes = true, append([]string{"the encoding " + o.encoding}, f.notes...)
		}
	}()
	if request.JSON {
		// After a byte-order mark, DuckDB would take an array for one value.
		f.checked, f.untidy = true, o.markSize > 0
		return nil
	}

	s, err := newSurvey(newReader(ctx, o, dialect{}), request.Options, namedDelimiter(f.path), unquoted)
	if err != nil {
		return err
	}
	f.survey = s
	defer func() { s.reader = nil }()
	if err := s.read(sampleRows); err != nil {
		return err
	}
	if f.verdict, err = s.judge(); s.complete {
		f.checked = true
		return err
	}
	if err == nil && !f.untidy && o.encoding == "" {
		if request.Rows < sampleRows/2 {
			return nil
		}
		if err := f.skim(ctx, o, request.Options); !errors.Is(err, errUnusual) {
			f.checked = true
			return err
		}
	}
	if err := s.read(math.MaxInt); err != nil {
		return err
	}
	f.verdict, err = s.judge()
	f.checked = true
	return err
}

// skim leaves the survey's own reader where it is.
func (f *file) skim(ctx context.Context, o *opened, options Options) error {
	s := f.survey
	s.sieve = s.newSieve(s.guards())
	defer func() { s.sieve = nil }()
	if !o.compressed {
		return s.skimFile(ctx, o.file, o.markSize+s.reader.offset, f.info.Size())
	}
	again, err := open(f.path, options)
	if err != nil {
		return err
	}
	defer again.close()
	if _, err := io.CopyN(io.Discard, again, s.reader.offset); err != nil {
		return err
	}
	return s.skim(newReader(ctx, again, s.dialect))
}

// writeCopy writes the file as a clean one.
func (f *file) writeCopy(ctx context.Context, request *Request, to io.Writer) error {
	o, err := open(f.path, request.Options)
	if err != nil {
		return err
	}
	defer o.close()
	if request.JSON {
		_, err = io.Copy(to, o)
		return err
	}
	return f.survey.tidy(newReader(ctx, o, f.survey.dialect), bufio.NewWriterSize(to, bufferSize))
}

// options returns, as SQL, those with which DuckDB reads the file or its copy. They leave its
// sniffer only the header and the types to find, since it may drop rows that do not suit it.
func (f *file) options(ofCopy bool) map[string]string {
	s := f.survey
	if s == nil || s.width == 0 {
		return nil
	}
	d, skip := s.dialect, s.skip
	options := map[string]string{}
	if ofCopy {
		d, skip = s.tidyDialect(), 0
	} else {
		for name, value := range f.conventions {
			options[name] = quoted(value)
		}
	}
	options["delim"], options["skip"] = quoted(d.delimiter), strconv.Itoa(skip)
	options["quote"], options["escape"], options["comment"] = quoted(string(d.quote)), quoted(string(d.escape)), "''"
	return options
}

// isOrdinary reports whether DuckDB needs no options at all.
func (f *file) isOrdinary() bool {
	s := f.survey
	return s == nil || s.width == 0 || s.complete && s.rows < layoutRows && s.dialect == dialect{",", '"', '"', 0} &&
		s.width > 1 && s.skip == 0 && !s.hasHashes && len(f.conventions) == 0
}

// quoted writes an option's value, in which a zero byte stands for none.
func quoted(text string) string { return sqltext.QuoteString(strings.ReplaceAll(text, "\x00", "")) }

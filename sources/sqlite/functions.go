package sqlite

import (
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mattn/go-sqlite3"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// registerFunctions adds the Go functions that the dialect's SQL calls. All are deterministic.
func registerFunctions(conn *sqlite3.SQLiteConn) error {
	return errors.Join(
		conn.RegisterFunc("draw_key", drawKey, true),
		conn.RegisterFunc("read_as", readAs, true),
		conn.RegisterFunc("exact_double", exactDouble, true),
		conn.RegisterFunc("exact_like", exactLike, true),
	)
}

// readAs fails where the reader would. It returns a date or timestamp in its
// plain form, and any other value as it is.
func readAs(value any, as, table, column string) (any, error) {
	if blob, ok := value.([]byte); ok && blob == nil {
		return nil, nil // That is how the driver passes NULL.
	}
	result, ok := value, false
	var t time.Time
	switch kind(as) {
	case bigintKind:
		_, ok = toBigint(value)
	case doubleKind:
		_, ok = toDouble(value)
	case booleanKind:
		_, ok = toBoolean(value)
	case varcharKind:
		_, ok = toVarchar(value)
	case dateKind:
		t, ok = toDate(value)
		result = t.Unix() / secondsPerDay
	case timestampKind:
		t, ok = toTimestamp(value)
		result = t.UnixMicro()
	}
	if !ok {
		place := sqldb.Column{Table: connector.TableName{Schema: mainSchema, Name: table}, Name: column}
		return nil, place.Unreadable(misfit(value, kind(as)))
	}
	return result, nil
}

// exactDouble stands in for SQLite's parser, which may miss a long number's last bit.
func exactDouble(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

// exactLike is DuckDB's LIKE. SQLite's own patterns stop at a NUL in the text.
func exactLike(text, pattern string) bool {
	// After a mismatch, the latest % takes one more character and matching resumes.
	var retryText, retryPattern string
	canRetry := false
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		switch {
		case strings.HasPrefix(pattern, "%"):
			pattern = pattern[1:]
			retryText, retryPattern, canRetry = text, pattern, true
		case strings.HasPrefix(pattern, "_"):
			text, pattern = text[size:], pattern[1:]
		case strings.HasPrefix(pattern, text[:size]):
			text, pattern = text[size:], pattern[size:]
		case canRetry:
			_, size = utf8.DecodeRuneInString(retryText)
			retryText = retryText[size:]
			text, pattern = retryText, retryPattern
		default:
			return false
		}
	}
	return strings.Trim(pattern, "%") == ""
}

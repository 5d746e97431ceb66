package serve

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/guard"
	"github.com/scant-sql/scant/internal/pgwire"
	"github.com/scant-sql/scant/internal/secret"
	"github.com/scant-sql/scant/internal/sqltext"
)

const (
	codeUnsupported = "0A000"
	codeBadValue    = "22023"
	codeRefused     = "42000"
	codeSyntax      = "42601"
	codeNoSetting   = "42704"
	codeNoTable     = "42P01"
	codeNoType      = "42P18"
	codeBusy        = "53400"
	codeTooLarge    = "54000"
	codeTooDeep     = "54001"
	codeCanceled    = "57014"
	// codeSource is PostgreSQL's for a foreign table. Class 08 would tell the client that its own connection is lost.
	codeSource   = "HV000"
	codeInternal = "XX000"
)

// duckCodes go by DuckDB's messages, which is all that it gives of an error. The first match wins.
// They are compiled when they are needed, since every command would wait for that at its start.
var duckCodes = []struct {
	pattern func() *regexp.Regexp
	code    string
}{
	{lazily(`(?i)^[\w ]+ Error: division by zero`), "22012"},
	{lazily(`^\w+ Error: Max expression depth`), codeTooDeep},
	{lazily(`^Parser Error`), codeSyntax},
	{lazily(`^Catalog Error: Table with`), codeNoTable},
	{lazily(`^Catalog Error: [\w ]*Function with`), "42883"},
	{lazily(`^Catalog Error`), codeNoSetting},
	{lazily(`^Binder Error: Referenced table`), codeNoTable},
	{lazily(`^Binder Error: (Referenced column|.* does not have a column)`), "42703"},
	{lazily(`^Binder Error: Ambiguous`), "42702"},
	{lazily(`^Binder Error: No function matches`), "42883"},
	{lazily(`^Binder Error: Could not choose a best`), "42725"},
	{lazily(`^Binder Error: .*(GROUP BY clause|aggregate)`), "42803"},
	{lazily(`^(Binder Error: Cannot (compare|mix)|Mismatch Type Error)`), "42804"},
	{lazily(`^Binder Error`), codeRefused},
	{lazily(`^Conversion Error: (invalid (date|time)|(date|time)\w* field)`), "22007"},
	{lazily(`^(Out of Range Error|Conversion Error: .*out of range)`), "22003"},
	{lazily(`^Conversion Error`), "22P02"},
	{lazily(`^Invalid Input Error: More than one row`), "21000"},
	{lazily(`^Invalid (Input|type) Error`), codeBadValue},
	{lazily(`^Not implemented Error`), codeUnsupported},
	{lazily(`^Permission Error`), "42501"},
	{lazily(`^Out of Memory Error`), "53200"},
	{lazily(`^IO Error: No files found`), "58P01"},
	{lazily(`^IO Error`), "58030"},
	{lazily(`^(INTERNAL|FATAL) Error`), codeInternal},
}

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// classify gives an error of the engine its SQLSTATE.
func classify(err error) error {
	if _, ok := errors.AsType[*pgwire.Error](err); ok || err == nil {
		return err
	}
	classified := &pgwire.Error{Code: codeRefused, Message: secret.Hide(err.Error())}
	refusal, isRefusal := errors.AsType[*guard.Refusal](err)
	failure, isDuckDBs := errors.AsType[duck.Error](err)
	limit, isLimit := errors.AsType[*sqltext.LimitError](err)
	switch {
	case isLimit && limit.Nested:
		classified.Code = codeTooDeep
	case isLimit:
		classified.Code = codeTooLarge
	case isRefusal:
		classified.Code, classified.Hint = refusal.Code, refusal.Hint
	case errors.Is(err, connector.ErrNoTable):
		classified.Code = codeNoTable
	case strings.HasPrefix(classified.Message, `source "`):
		classified.Code = codeSource
	case errors.Is(err, context.Canceled):
		classified.Code = codeCanceled
	case isDuckDBs:
		for _, known := range duckCodes {
			if known.pattern().MatchString(string(failure)) {
				classified.Code = known.code
				break
			}
		}
		if classified.Code == codeInternal { // The rest is a stack trace, with the server's paths and addresses.
			classified.Message, _, _ = strings.Cut(classified.Message, "\n")
		}
	}
	return classified
}

// pythonException matches the start of a Python source's traceback, and the first exception's class.
var pythonException = regexp.MustCompile(`Python raised an exception:\n(?:(?:Traceback| ).*\n)*([\w.]*)`)

// withoutTraceback moves a traceback to the log. It quotes the source's code, and
// the exception's text may quote whatever that code holds.
func (s *Session) withoutTraceback(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	match := pythonException.FindStringSubmatchIndex(text)
	if match == nil {
		return err
	}
	s.server.options.Engine.Logger.Warn("a Python source failed", "user", s.client.User, "error", secret.Hide(text))
	return pgwire.Errorf(codeSource, "%sPython raised %s: the server's log has the details", text[:match[0]], cmp.Or(text[match[2]:match[3]], "an exception"))
}

package pgwire

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
)

// The SQLSTATEs that the protocol itself reports.
const (
	codeProtocol           = "08P01"
	codeUnsupported        = "0A000"
	codeOutOfRange         = "22008"
	codeBadEncoding        = "22021"
	codeBadText            = "22P02"
	codeBadBinary          = "22P03"
	codeNoStatement        = "26000"
	codeRefused            = "28000"
	codeBadPassword        = "28P01"
	codeNoPortal           = "34000"
	codeNoDatabase         = "3D000"
	codeSyntax             = "42601"
	codeDuplicatePortal    = "42P03"
	codeDuplicateStatement = "42P05"
	codeTooManyClients     = "53300"
	codeLimit              = "54000"
	codeCanceled           = "57014"
	codeShutdown           = "57P01"
	codeNotNow             = "57P03"
	codeIdle               = "57P05"
	codeInternal           = "XX000"
)

var (
	errCanceled = Errorf(codeCanceled, "canceling statement due to user request")
	errShutdown = Errorf(codeShutdown, "the server is shutting down")
	errLeft     = Errorf("08006", "the client has left")
)

// An Error reaches the client with its SQLSTATE. Any other error is sent as XX000.
type Error struct {
	Code, Message, Hint string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error with a SQLSTATE.
func Errorf(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func errorResponse(severity string, err error) *pgproto3.ErrorResponse {
	response := &pgproto3.ErrorResponse{Severity: severity, SeverityUnlocalized: severity, Code: codeInternal, Message: cString(err.Error())}
	if known, ok := errors.AsType[*Error](err); ok {
		response.Code, response.Hint = known.Code, cString(known.Hint)
	}
	return response
}

// cString keeps text from ending its field early, which would derail the client.
func cString(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", `\0`), "\uFFFD")
}

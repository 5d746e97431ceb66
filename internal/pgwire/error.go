package pgwire

import "fmt"

// An Error reaches the client with its SQLSTATE. Any other error is sent as XX000.
type Error struct {
	Code, Message, Hint string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error with a SQLSTATE.
func Errorf(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

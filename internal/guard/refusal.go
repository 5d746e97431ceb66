package guard

import "fmt"

const (
	codeDenied     = "42501"
	codeSyntax     = "42601"
	codeNoFunction = "42883"
	codeNoTable    = "42P01"
	codeTooComplex = "54001"
)

// A Refusal says why a statement may not run, with a SQLSTATE.
type Refusal struct {
	Code, Message, Hint string
}

func (r *Refusal) Error() string { return r.Message }

func denied(format string, args ...any) *Refusal {
	return &Refusal{Code: codeDenied, Message: "permission denied: " + fmt.Sprintf(format, args...)}
}

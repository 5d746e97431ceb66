package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pushdown"
)

// An Audit is shown each offer of a probe before it is made, and may make it itself, as
// often as it likes. A refusal gives a Subject with no Scan. Its error is a finding.
type Audit func(ctx context.Context, kind string, to Subject, offer func() (Subject, error)) error

// A Subject is a source's own scan, and how far two readings of it must agree.
type Subject struct {
	Scan connector.Scan
	// Plain is set if it has accepted nothing.
	Plain bool
	// Fixed is set if it must always give the same rows. Otherwise only their number
	// must agree, and only up to Enough.
	Fixed  bool
	Enough int64
}

// A trace is what the sources did since the watcher last began one.
type trace struct {
	// inspecting has each offer audited, and made twice.
	inspecting bool

	tables  []opened
	replies []reply
	// breach is the first answer that broke the contract by itself.
	breach  *reply
	overrun bool
}

type opened struct {
	source string
	connector.TableRequest
}

// An offer is a call of one of a scan's Push methods.
type offer struct {
	kind pushdown.Rule
	text string
	// types are those of an accepting scan's columns.
	types []arrow.DataType
	// filters is set for an offer of filters.
	filters []connector.Expr
	// make returns verdicts only for filters.
	make func() (connector.Answer, []connector.Verdict, error)
	// promise says how far readings of an accepting scan agree. Nil is as before.
	promise func(exact bool) (fixed bool, enough int64)
}

type reply struct {
	offer
	connector.Answer
	verdicts []connector.Verdict
	fault    error
}

// accepted is false for a scan that uses filters only as hints.
func (r reply) accepted() bool {
	isTaken := func(v connector.Verdict) bool { return v.Support != connector.Unsupported }
	return r.Scan != nil && (r.filters == nil || slices.ContainsFunc(r.verdicts, isTaken))
}

func (r reply) String() string {
	switch {
	case r.filters != nil && len(r.filters) == len(r.verdicts):
		claims := make([]string, len(r.filters))
		for i, verdict := range r.verdicts {
			claim := "left %s to the engine"
			switch verdict.Support {
			case connector.Exact:
				claim = "took %s"
			case connector.Inexact:
				claim = "took %s, for the engine to apply again"
			}
			claims[i] = fmt.Sprintf(claim, r.filters[i])
		}
		return strings.Join(claims, "; ")
	case r.Scan == nil:
		return "refused " + r.text
	case r.Exact:
		return "took " + r.text + ", exactly"
	}
	return "took " + r.text
}

// begin starts a trace.
func (w *watcher) begin(inspecting bool) {
	w.note(func(t *trace) { *t = trace{inspecting: inspecting} })
}

func (w *watcher) note(change func(*trace)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.trace)
}

func (w *watcher) seen() (seen trace) {
	w.note(func(t *trace) { seen = *t })
	return seen
}

// ask makes an offer, and fails the query if the answer breaks the contract.
func (s *watchedScan) ask(ctx context.Context, o offer) (_ reply, err error) {
	w, r := s.watcher, reply{offer: o}
	inspecting := w.seen().inspecting
	if inspecting && w.audit != nil {
		r.fault = w.audit(ctx, string(o.kind), s.Subject, func() (Subject, error) {
			answer, _, err := o.make()
			return s.after(o, answer), err
		})
	}
	if r.fault == nil {
		if r.Answer, r.verdicts, err = o.make(); err != nil {
			return reply{}, err
		}
		r.fault = r.validate()
	}
	if r.fault == nil && inspecting {
		again := reply{offer: o}
		if again.Answer, again.verdicts, err = o.make(); err != nil {
			return reply{}, err
		}
		if again.String() != r.String() {
			r.fault = fmt.Errorf("the source decides differently on replay. First it %s, and then it %s. An answer must depend only on the table, its options and the offers so far", r, again)
		}
	}
	noted := r
	w.note(func(t *trace) {
		if t.replies = append(t.replies, noted); noted.fault != nil && t.breach == nil {
			t.breach = &noted
		}
	})
	if r.Scan != nil {
		r.Scan = &watchedScan{s.after(o, r.Answer), w}
	}
	return r, r.fault
}

func (s *watchedScan) after(o offer, answer connector.Answer) Subject {
	next := Subject{Scan: answer.Scan, Fixed: s.Fixed, Enough: s.Enough}
	if o.promise != nil {
		next.Fixed, next.Enough = o.promise(answer.Exact)
	}
	return next
}

// validate checks what an answer shows without being read.
func (r reply) validate() error {
	if len(r.verdicts) != len(r.filters) {
		return fmt.Errorf("the source gave %d verdicts for %d filters: give one for each, in their order", len(r.verdicts), len(r.filters))
	}
	for i, verdict := range r.verdicts {
		if verdict.Support != connector.Exact && verdict.Reason == "" {
			return fmt.Errorf("the source left the filter %s to the engine with no reason, which EXPLAIN needs", r.filters[i])
		}
		if verdict.Support != connector.Unsupported && r.Scan == nil {
			return errors.New("the source took a filter, but returned no scan that applies it")
		}
	}
	if r.Scan == nil {
		if r.filters == nil && r.Reason == "" {
			return fmt.Errorf("the source refused %s with no reason, which EXPLAIN needs", r.text)
		}
		return nil
	}
	if got := typesOf(r.Scan); !slices.EqualFunc(got, r.types, func(a, b arrow.DataType) bool { return arrow.TypeEqual(a, b) }) {
		return fmt.Errorf("after it took %s, the scan's schema has the types %v. It must have %v", r.text, got, r.types)
	}
	return nil
}

func typesOf(scan connector.Scan) []arrow.DataType {
	types := make([]arrow.DataType, scan.Schema().NumFields())
	for i := range types {
		types[i] = scan.Schema().Field(i).Type
	}
	return types
}

// part says whether the source has a part in a probe of some kind, and whether it has
// promised anything. If it has no part, refusal may say why.
func (t trace) part(kind pushdown.Rule) (involved, accepted bool, refusal string) {
	if kind == pushdown.RuntimeFilter {
		kind = pushdown.Filter
	}
	changed, taken := map[pushdown.Rule]bool{}, map[pushdown.Rule]bool{}
	for _, r := range t.replies {
		switch {
		case kind != combined && r.kind != kind:
		case r.accepted():
			changed[r.kind], taken[r.kind] = true, true
		case r.Scan != nil:
			changed[r.kind] = true
		case len(r.verdicts) > 0:
			refusal = r.verdicts[0].Reason
		default:
			refusal = r.Reason
		}
	}
	if kind == combined {
		return len(changed) > 1, len(taken) > 1, "no two offers were taken together"
	}
	return changed[kind], taken[kind], refusal
}

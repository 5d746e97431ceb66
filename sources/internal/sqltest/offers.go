// Package sqltest makes offers to the SQL connectors in tests, and checks their filters.
package sqltest

import (
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

// Scan is a scan under test. Like the engine, it remembers the samples it has pushed.
// Its methods fail the test when an offer is refused, unless their name starts with Offer.
type Scan struct {
	connector.Scan
	t       testing.TB
	samples []connector.TableSample
}

// Table looks up a table of the default schema.
func Table(t testing.TB, session connector.Session, name string) Scan {
	t.Helper()
	scan, err := session.Table(t.Context(), connector.TableRequest{Table: connector.TableName{Name: name}})
	if err != nil {
		t.Fatal(err)
	}
	return Scan{Scan: scan, t: t}
}

// Bernoulli describes a row-wise sample.
func Bernoulli(fraction float64, seed int64) connector.TableSample {
	return connector.TableSample{UpperBound: fraction, Seed: seed}
}

// OfferSample returns the answer to a sample.
func (s Scan) OfferSample(sample connector.TableSample) connector.Answer {
	s.t.Helper()
	return s.answered(s.Scan.(connector.SamplePusher).PushSample(s.t.Context(), sample))
}

// Sample pushes a sample.
func (s Scan) Sample(sample connector.TableSample) Scan {
	s.t.Helper()
	s.samples = []connector.TableSample{sample}
	return s.accepted(s.OfferSample(sample))
}

// OfferFilter returns the answer to one filter.
func (s Scan) OfferFilter(filter connector.Expr) connector.Answer {
	s.t.Helper()
	req := connector.FilterRequest{Filters: []connector.Expr{filter}}
	answer, err := s.Scan.(connector.FilterPusher).PushFilters(s.t.Context(), req)
	if err == nil && answer.Verdicts[0].Support != connector.Exact {
		return connector.Answer{Reason: answer.Verdicts[0].Reason}
	}
	return s.answered(connector.Accept(answer.Scan), err)
}

// Filter pushes a filter.
func (s Scan) Filter(filter connector.Expr) Scan {
	s.t.Helper()
	return s.accepted(s.OfferFilter(filter))
}

// OfferJoin returns the answer to a join.
func (s Scan) OfferJoin(typ connector.JoinType, right Scan, on connector.Expr) connector.Answer {
	s.t.Helper()
	return s.answered(connector.OfferJoin(s.t.Context(), s.Scan, connector.SampledJoinRequest{
		JoinRequest:  connector.JoinRequest{Type: typ, Right: right.Scan, Condition: on},
		LeftSamples:  s.samples,
		RightSamples: right.samples,
	}))
}

// On equates a column of the scan with one of right, as a join's condition does.
func (s Scan) On(name string, right Scan, rightName string) connector.Compare {
	key := right.Column(rightName)
	key.Index += s.Schema().NumFields()
	return connector.Compare{Op: connector.Equal, Left: s.Column(name), Right: key}
}

// Join pushes a join.
func (s Scan) Join(typ connector.JoinType, right Scan, on connector.Expr) Scan {
	s.t.Helper()
	joined := s.accepted(s.OfferJoin(typ, right, on))
	joined.samples = slices.Concat(s.samples, right.samples)
	return joined
}

// Limit pushes a limit.
func (s Scan) Limit(rows int64) Scan {
	s.t.Helper()
	return s.accepted(s.answered(s.Scan.(connector.LimitPusher).PushLimit(s.t.Context(), connector.LimitRequest{Rows: rows})))
}

// TopN pushes a top-N on one column, with NULLs last.
func (s Scan) TopN(name string, descending bool, rows int64) Scan {
	s.t.Helper()
	req := connector.TopNRequest{Order: []connector.SortKey{{Expr: s.Column(name), Descending: descending}}, Rows: rows}
	return s.accepted(s.answered(s.Scan.(connector.TopNPusher).PushTopN(s.t.Context(), req)))
}

// Compute pushes expressions.
func (s Scan) Compute(values ...connector.Expr) Scan {
	s.t.Helper()
	req := connector.ExpressionRequest{Expressions: values}
	return s.accepted(s.answered(s.Scan.(connector.ExpressionPusher).PushExpressions(s.t.Context(), req)))
}

// Among tests a column for count values, as a runtime filter does.
func (s Scan) Among(name string, count int64, value func(int64) any) connector.In {
	column := s.Column(name)
	in := connector.In{Input: column}
	for i := range count {
		in.Values = append(in.Values, connector.Literal{Type: column.Type, Value: value(i)})
	}
	return in
}

// Keep pushes columns.
func (s Scan) Keep(columns ...int) Scan {
	s.t.Helper()
	req := connector.ColumnRequest{Columns: columns}
	return s.accepted(s.answered(s.Scan.(connector.ColumnPusher).PushColumns(s.t.Context(), req)))
}

func (s Scan) answered(answer connector.Answer, err error) connector.Answer {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
	return answer
}

func (s Scan) accepted(answer connector.Answer) Scan {
	s.t.Helper()
	if answer.Scan == nil {
		s.t.Fatalf("refused: %s", answer.Reason)
	}
	s.Scan = answer.Scan
	return s
}

// Column returns the first column of that name.
func (s Scan) Column(name string) connector.Column { return scantest.Column(s, name) }

// Is compares a column with a constant of its type.
func (s Scan) Is(name string, op connector.CompareOp, value any) connector.Compare {
	column := s.Column(name)
	return connector.Compare{Op: op, Left: column, Right: connector.Literal{Type: column.Type, Value: value}}
}

// Matches applies one of the calls that LIKE arrives as to a column.
func (s Scan) Matches(name, call, pattern string) connector.Call {
	literal := connector.Literal{Type: arrow.BinaryTypes.String, Value: pattern}
	return connector.Call{Name: call, Args: []connector.Expr{s.Column(name), literal}}
}

// Remote returns the scan's SQL.
func (s Scan) Remote() string { return s.Describe().Details[0].Value }

// Rows reads the scan.
func (s Scan) Rows() []string {
	s.t.Helper()
	return scantest.Rows(s.t, s)
}

// Err reads the scan and returns its error.
func (s Scan) Err() error {
	_, err := scantest.Read(s.t.Context(), s, new(connector.Meter))
	return err
}

// WantRows checks rows in any order.
func WantRows(t testing.TB, got []string, want ...string) {
	t.Helper()
	got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	if !slices.Equal(got, want) {
		const shown = 20
		t.Errorf("got %d rows %q\nwant %d rows %q", len(got), got[:min(len(got), shown)], len(want), want[:min(len(want), shown)])
	}
}

// WantRefusal checks that an offer was refused with a reason that holds the text.
func WantRefusal(t testing.TB, answer connector.Answer, text string) {
	t.Helper()
	if answer.Scan != nil || !strings.Contains(answer.Reason, text) {
		t.Errorf("accepted: %t, reason %q; want a refusal with %q", answer.Scan != nil, answer.Reason, text)
	}
}

// WantError checks that an error holds each of the texts.
func WantError(t testing.TB, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got error %v, want one with %q", err, text)
		}
	}
}

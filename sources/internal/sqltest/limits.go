package sqltest

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

const wideColumns, textColumns = 900, 100

// LimitsSetup makes the tables for CheckLimits.
var LimitsSetup = []string{
	"CREATE TABLE t (id BIGINT PRIMARY KEY, k INTEGER, s VARCHAR(40))",
	"CREATE INDEX by_s ON t (s)",
	"INSERT INTO t VALUES (1, 1, 'a'), (2, 0, 'b'), (3, 0, 'a ')",
	"CREATE VIEW triple AS SELECT a.id, b.k, c.s FROM t a JOIN t b ON a.id = b.id JOIN t c ON b.id = c.id WHERE a.id = 1",
	"CREATE TABLE wide (id BIGINT" + repeat(wideColumns, ", c# INTEGER") + ")",
	"INSERT INTO wide VALUES (1" + repeat(wideColumns, ", #") + ")",
	"CREATE TABLE texts (id BIGINT" + repeat(textColumns, ", c# TEXT") + ")",
	"INSERT INTO texts VALUES (1" + repeat(textColumns, ", 'a'") + ")",
}

func repeat(count int, text string) string {
	return strings.Join(each(count, func(i int) string { return strings.ReplaceAll(text, "#", fmt.Sprint(i)) }), "")
}

func each[T any](count int, item func(int) T) (all []T) {
	for i := range count {
		all = append(all, item(i))
	}
	return all
}

// columnsAfterID counts round a table's other columns.
func columnsAfterID(table Scan) func(int) connector.Expr {
	fields := table.Schema().Fields()[1:]
	return func(i int) connector.Expr {
		i %= len(fields)
		return connector.Column{Index: i + 1, Name: fields[i].Name, Type: fields[i].Type}
	}
}

// CheckLimits finds the largest offer of each kind that is accepted, which must give the right
// rows. The next must be refused with a reason. Each result is one row that starts with 1.
func CheckLimits(t *testing.T, session connector.Session) {
	small, triple, wide, texts := Table(t, session, "t"), Table(t, session, "triple"), Table(t, session, "wide"), Table(t, session, "texts")
	first, k := small.Filter(small.Is("id", connector.Equal, int64(1))), small.Column("k")
	number, text := columnsAfterID(wide), columnsAfterID(texts)
	// grow makes one offer after another, each to the last one's scan.
	grow := func(start Scan, offer func(Scan) connector.Answer) func(int) connector.Answer {
		answers := []connector.Answer{connector.Accept(start.Scan)}
		return func(n int) connector.Answer {
			for len(answers) <= n && answers[len(answers)-1].Scan != nil {
				answers = append(answers, offer(start.accepted(answers[len(answers)-1])))
			}
			return answers[min(n, len(answers)-1)]
		}
	}
	nested := func(start string, wrap func(connector.Expr) connector.Expr) func(int) connector.Answer {
		return grow(first.Compute(first.Column(start)), func(s Scan) connector.Answer {
			last := s.Schema().NumFields() - 1
			value := wrap(connector.Column{Index: last, Name: "x", Type: s.Schema().Field(last).Type})
			answer := s.answered(s.Scan.(connector.ExpressionPusher).PushExpressions(t.Context(), connector.ExpressionRequest{Expressions: []connector.Expr{value}}))
			if answer.Scan != nil {
				answer.Scan = s.accepted(answer).Keep(0, 1, 2, last+1).Scan
			}
			return answer
		})
	}
	joined := func(table Scan) func(int) connector.Answer {
		return grow(first, func(s Scan) connector.Answer { return s.OfferJoin(connector.InnerJoin, table, s.On("id", table, "id")) })
	}
	group := func(table Scan, keys []connector.Expr, aggregates []connector.Aggregate) connector.Answer {
		req := connector.AggregateRequest{GroupBy: append([]connector.Expr{table.Column("id")}, keys...), Aggregates: aggregates}
		return table.answered(table.Scan.(connector.AggregatePusher).PushAggregate(t.Context(), req))
	}
	top := func(table Scan, n int, key func(int) connector.Expr) connector.Answer {
		req := connector.TopNRequest{Rows: 1000, Order: each(n, func(i int) connector.SortKey { return connector.SortKey{Expr: key(i)} })}
		return table.answered(table.Scan.(connector.TopNPusher).PushTopN(t.Context(), req))
	}
	ids := func(n int, op connector.CompareOp, lead connector.Expr) []connector.Expr {
		return append([]connector.Expr{lead}, each(n, func(i int) connector.Expr { return small.Is("id", op, int64(100+i)) })...)
	}

	for _, test := range []struct {
		name string
		// least must be accepted, and no more than most is tried.
		least, most int
		offer       func(n int) connector.Answer
	}{
		{"a list of numbers", 100_000, 100_000, func(n int) connector.Answer {
			return small.OfferFilter(small.Among("id", int64(n), func(i int64) any { return 1 + 10*i }))
		}},
		{"a list of texts", 100_000, 100_000, func(n int) connector.Answer {
			return small.OfferFilter(small.Among("s", int64(n), func(i int64) any { return []string{"a", "A", "B", fmt.Sprint(i)}[min(i, 3)] }))
		}},
		{"a chain", 400, 900, func(n int) connector.Answer {
			return small.OfferFilter(connector.Or{Terms: ids(n, connector.Equal, small.Is("k", connector.Equal, int64(1)))})
		}},
		{"chains in chains", 200, 400, func(n int) connector.Answer {
			inner := connector.Or{Terms: ids(n, connector.Equal, small.Is("k", connector.Equal, int64(1)))}
			return small.OfferFilter(connector.Or{Terms: ids(n, connector.Equal, connector.And{Terms: ids(n, connector.NotEqual, inner)})})
		}},
		{"filters", 400, 900, func(n int) connector.Answer {
			filters := each(n, func(i int) connector.Expr {
				return connector.Compare{Op: connector.Greater, Left: number(i), Right: connector.Literal{Type: connector.TypeOf(number(i)), Value: int64(-1)}}
			})
			answer, err := wide.Scan.(connector.FilterPusher).PushFilters(t.Context(), connector.FilterRequest{Filters: filters})
			if i := slices.IndexFunc(answer.Verdicts, func(v connector.Verdict) bool { return v.Support != connector.Exact }); i >= 0 {
				return connector.Refuse("%s", answer.Verdicts[i].Reason)
			}
			return wide.answered(connector.Accept(answer.Scan), err)
		}},
		{"a sum", 50, 900, nested("id", func(x connector.Expr) connector.Expr {
			return connector.Call{Name: "+", Args: []connector.Expr{x, connector.Cast{Input: k, Type: arrow.PrimitiveTypes.Int64}}, Type: arrow.PrimitiveTypes.Int64}
		})},
		{"choices in choices", 50, 900, nested("k", func(x connector.Expr) connector.Expr {
			return connector.Case{Whens: []connector.When{{Condition: connector.IsNull{Input: k}, Value: k}}, Else: x}
		})},
		{"calls in calls", 50, 900, nested("s", func(x connector.Expr) connector.Expr {
			return connector.Call{Name: "concat", Args: []connector.Expr{x, small.Column("s")}, Type: arrow.BinaryTypes.String}
		})},
		{"subqueries", 40, 70, grow(first, func(s Scan) connector.Answer { return group(s, nil, nil) })},
		{"tables", 59, 70, joined(small)},
		{"views of joins", 19, 70, joined(triple)},
		{"aggregates", 800, 2000, func(n int) connector.Answer {
			return group(wide, nil, each(n, func(i int) connector.Aggregate {
				if i < wideColumns {
					return connector.Aggregate{Func: connector.Avg, Input: number(i), Type: arrow.PrimitiveTypes.Float64}
				}
				return connector.Aggregate{Func: connector.Max, Input: number(i), Type: connector.TypeOf(number(i))}
			}))
		}},
		{"sort keys", 90, 900, func(n int) connector.Answer {
			return top(wide, n, func(i int) connector.Expr { return connector.IsNull{Input: number(i)} })
		}},
		{"sort keys of text", 40, textColumns, func(n int) connector.Answer {
			return top(texts, n, text)
		}},
		{"groups of text", 40, textColumns, func(n int) connector.Answer {
			return group(texts, each(n, text), nil)
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			size := test.least
			if test.most > size {
				size += sort.Search(test.most-size, func(more int) bool { return test.offer(size+more+1).Scan == nil })
				if size < test.most && test.offer(size+1).Reason == "" {
					t.Errorf("%d is refused without a reason", size+1)
				}
			}
			answer := test.offer(size)
			if answer.Scan == nil {
				t.Fatalf("%d is refused: %s", size, answer.Reason)
			}
			rows, err := scantest.Read(t.Context(), answer.Scan, new(connector.Meter))
			if err != nil || len(rows) != 1 || !strings.HasPrefix(rows[0]+"|", "1|") {
				t.Errorf("%d is accepted, but gives %.40q, %.300v", size, rows, err)
			}
		})
	}
}

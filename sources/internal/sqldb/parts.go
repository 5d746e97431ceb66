package sqldb

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// A part is a range of one table, which another process reads by a statement of its own.
// Those share no snapshot, so the ranges are of a key: a row that is updated between two
// statements stays in its range, where it might move to another block.

// recipe is how a scan is made from its table. It holds no SQL.
type recipe struct {
	Table connector.TableName
	// Columns are the table's names and types, of which the steps count the positions.
	Columns []string
	Steps   []recipeStep
	// Key is the position of the column whose ranges are read, or byRangeKey.
	Key int
}

const byRangeKey = -1

// recipeStep has filters, or else expressions, or else picks columns.
type recipeStep struct {
	Filters, Expressions json.RawMessage `json:",omitempty"`
	Columns              []int           `json:",omitempty"`
}

// keyRange is open at an end that is nil.
type keyRange struct{ From, Below *int64 }

func (s *scan) Split(ctx context.Context, req connector.SplitRequest) (connector.SplitAnswer, error) {
	table, name := s.soleTable(), s.dialect.Name()
	refuse := func(format string, args ...any) (connector.SplitAnswer, error) {
		return connector.SplitAnswer{Reason: fmt.Sprintf(format, args...)}, nil
	}
	switch {
	case table == nil:
		return refuse("%s runs its join, aggregate or limit as one statement", name)
	case len(s.samples) > 0:
		return refuse("%s draws its sample in one statement", name)
	case req.Ordered:
		return refuse("its sample is drawn from the rows in the order of one statement")
	}
	bytes := float64(cmp.Or(table.EstimatedBytes, table.EstimatedRows*guessedRowBytes))
	wanted := int64(bytes * min(1, s.estimate.rows/float64(max(table.EstimatedRows, 1))))
	count := wanted / max(req.PartBytes(wanted), min(req.Bytes, rangeBytes))

	key := table.splitKey()
	switch {
	case table.EstimatedRows == 0:
		return refuse("%s does not tell the size of %s", name, table.Name)
	case count < 2:
		return refuse("%s is expected to send only about %.0f rows", name, s.estimate.rows)
	case key == byRangeKey && !table.hasLastingRanges():
		return refuse("%s has no integer key to split it by%s", table.Name, table.SplitAdvice)
	}
	marks, err := s.landmarks(ctx, table, key)
	if err != nil {
		return connector.SplitAnswer{}, err
	}
	var answer connector.SplitAnswer
	if answer.Shared, err = s.recipe(table, key); err != nil {
		return connector.SplitAnswer{}, err
	}
	for _, keys := range cutRanges(marks, count) {
		data, _ := json.Marshal(keys) // Numbers always encode.
		answer.Parts = append(answer.Parts, connector.Part{Data: data, Partitions: 1})
	}
	return answer, nil
}

func (t *Table) hasLastingRanges() bool { return t.RangeKey != nil && t.RangeKey.Lasts }

// splitKey returns the position of an integer column that leads a key, or byRangeKey.
func (t *Table) splitKey() int {
	if t.hasLastingRanges() {
		return byRangeKey
	}
	for _, key := range t.Keys {
		column := t.Columns[key[0]]
		if id := column.Type.ID(); column.Stats.NotNull && arrow.IsInteger(id) && id != arrow.UINT64 {
			return key[0]
		}
	}
	return byRangeKey
}

// landmarks returns rising values of the key, with about as many rows between each two.
func (s *scan) landmarks(ctx context.Context, table *Table, key int) ([]int64, error) {
	if key == byRangeKey {
		low, high, err := table.RangeKey.Span(ctx)
		return []int64{low, high}, err
	}
	column := table.Columns[key]
	input := connector.Column{Index: key, Name: column.Name, Type: column.Type}
	ends := s.root().then(groupStep{Aggregates: []connector.Aggregate{
		{Func: connector.Min, Input: input, Type: column.Type}, {Func: connector.Max, Input: input, Type: column.Type},
	}}, []*Column{{Name: column.Name, Type: column.Type}, {Name: column.Name, Type: column.Type}})
	var low, high int64
	for batch, err := range ends.whole().Read(ctx, connector.ReadRequest{Meter: new(connector.Meter)}) {
		if err != nil {
			return nil, err
		}
		low, high = firstInteger(batch.Column(0)), firstInteger(batch.Column(1))
		batch.Release()
	}
	marks := []int64{low}
	if bounds := column.Stats.histogram().Bounds; len(bounds) > 2 {
		for _, bound := range bounds[1 : len(bounds)-1] {
			if float64(low) < bound && bound < float64(high) {
				marks = append(marks, int64(bound))
			}
		}
	}
	return append(marks, high), nil
}

// firstInteger gives 0 for the NULL of an empty table.
func firstInteger(values arrow.Array) (value int64) {
	if values.IsValid(0) {
		_, _ = fmt.Sscan(values.ValueStr(0), &value) // Any number gives right ranges.
	}
	return value
}

// cutRanges returns up to count ranges, which together hold every value once.
func cutRanges(marks []int64, count int64) []keyRange {
	ranges := []keyRange{{}}
	for i := range count - 1 {
		whole, fraction := math.Modf(float64(i+1) * float64(len(marks)-1) / float64(count))
		low, high := marks[int(whole)], marks[int(whole)+1]
		cut := low + int64(uint64(fraction*float64(uint64(high)-uint64(low)))) + 1
		if last := &ranges[len(ranges)-1]; low < cut && cut <= high && (last.From == nil || *last.From < cut) {
			last.Below = &cut
			ranges = append(ranges, keyRange{From: &cut})
		}
	}
	return ranges
}

func (s *scan) root() *scan {
	for s.input != nil {
		s = s.input
	}
	return s
}

func (t *Table) signature() []string {
	columns := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		columns[i] = column.Name + " " + column.Type.String()
	}
	return columns
}

func (s *scan) recipe(table *Table, key int) (_ []byte, err error) {
	r := recipe{Table: table.Name, Columns: table.signature(), Key: key}
	for ; s.input != nil; s = s.input {
		var encoded recipeStep
		switch step := s.step.(type) {
		case filterStep:
			encoded.Filters, err = connector.MarshalExprs(step.conditions)
		case computeStep:
			encoded.Expressions, err = connector.MarshalExprs(step.values)
		case pickStep:
			encoded.Columns = step.columns
		}
		if err != nil {
			return nil, err
		}
		r.Steps = append(r.Steps, encoded)
	}
	slices.Reverse(r.Steps)
	return json.Marshal(r)
}

// Resume is [connector.Resumer] for a session whose tables come from [NewScan].
func Resume(ctx context.Context, session connector.Session, req connector.ResumeRequest) (connector.Scan, error) {
	var r recipe
	var keys keyRange
	if err := cmp.Or(json.Unmarshal(req.Shared, &r), json.Unmarshal(req.Part, &keys)); err != nil {
		return nil, fmt.Errorf("the task is damaged: %w", err)
	}
	whole, err := session.Table(ctx, connector.TableRequest{Table: r.Table})
	if err != nil {
		return nil, err
	}
	s := whole.(*scan)
	table := s.soleTable()
	altered := fmt.Errorf("table %s was altered after the read was planned; load it again", r.Table)
	// Columns that were added since do no harm.
	if now := table.signature(); !slices.Equal(now[:min(len(now), len(r.Columns))], r.Columns) {
		return nil, altered
	}
	key := table.RangeKey
	switch {
	case r.Key == byRangeKey && table.hasLastingRanges():
	case r.Key != byRangeKey && table.Columns[r.Key].Stats.NotNull:
		key = &RangeKey{SQL: s.dialect.Quote(table.Columns[r.Key].Name)}
	default:
		return nil, altered
	}
	s = s.then(pickStep{positions(len(r.Columns))}, table.Columns[:len(r.Columns)])
	for _, step := range r.Steps {
		if s, err = step.apply(s); err != nil {
			return nil, fmt.Errorf("the task is damaged: %w", err)
		}
	}
	if s.check() != nil {
		return nil, altered
	}
	return partScan{s, key.between(keys.From, keys.Below)}, nil
}

func (step recipeStep) apply(s *scan) (*scan, error) {
	switch {
	case step.Filters != nil:
		filters, err := connector.UnmarshalExprs(step.Filters)
		if err != nil {
			return nil, err
		}
		return s.then(filterStep{filters}, s.columns), nil
	case step.Expressions != nil:
		values, err := connector.UnmarshalExprs(step.Expressions)
		if err != nil {
			return nil, err
		}
		return s.then(computeStep{values}, slices.Concat(s.columns, s.columnsFor(values))), nil
	}
	return s.then(pickStep{step.Columns}, pick(s.columns, step.Columns)), nil
}

// partScan hides its scan's offers, which know nothing of the restriction.
type partScan struct {
	connector.Scan
	restriction string
}

func (p partScan) Partitions(context.Context) ([]connector.Partition, error) {
	s := p.Scan.(*scan)
	part := s.whole()
	part.statement = func(int64) (Statement, error) { return s.statement(p.restriction) }
	return []connector.Partition{part}, nil
}

package engine

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

var errNullNestedKey = errors.New("a nested key holds NULL, which nested-key-null-strategy=error forbids: " +
	"change that option, or leave the column out of the query")

// nestedTable is an ARRAY of ROW that is updated like a table.
type nestedTable struct {
	key, sequence []int
	onNullKey     string
	limit         int
}

func newNestedTable(s settings) (t nestedTable, err error) {
	row := s.Type.Fields[0].Type
	if row.Kind != format.Row {
		return t, errType
	}
	for option, positions := range map[string]*[]int{"nested-key": &t.key, "nested-sequence-field": &t.sequence} {
		for _, name := range names(s.option(option, "")) {
			at := row.Fields.Index(name)
			if at < 0 {
				return t, fmt.Errorf("its %s %q is not a field", option, name)
			}
			if err := checkOrdered(row.Fields[at]); err != nil && positions == &t.sequence {
				return t, err
			}
			*positions = append(*positions, at)
		}
	}
	t.onNullKey = strings.ToLower(s.option("nested-key-null-strategy", "merge"))
	if !slices.Contains([]string{"merge", "ignore", "error"}, t.onNullKey) {
		return t, fmt.Errorf("its nested-key-null-strategy %q is not known", t.onNullKey)
	}
	if t.limit, err = strconv.Atoi(strings.TrimSpace(s.option("count-limit", strconv.Itoa(math.MaxInt32)))); err != nil {
		return t, errors.New("its count-limit is not a number")
	}
	return t, nil
}

func fieldsAt(rows *array.Struct, positions []int) []arrow.Array {
	fields := make([]arrow.Array, len(positions))
	for i, at := range positions {
		fields[i] = rows.Field(at)
	}
	return fields
}

// admits reports whether an element takes part: it is not NULL, and its key is allowed.
func (t nestedTable) admits(rows *array.Struct, element int32) (bool, error) {
	if rows.IsNull(int(element)) {
		return false, nil
	}
	hasNull := slices.ContainsFunc(t.key, func(at int) bool { return rows.Field(at).IsNull(int(element)) })
	if hasNull && t.onNullKey == "error" {
		return false, errNullNestedKey
	}
	return !hasNull || t.onNullKey == "merge", nil
}

// admitted wraps a combination of two lists, so that it sees only the elements that take part.
func (t nestedTable) admitted(rows *array.Struct, combine func(state, input list) (maybe[list], error)) func(_, _ list) (maybe[list], error) {
	return func(state, input list) (maybe[list], error) {
		var kept [2]list
		for i, elements := range [2]list{state, input} {
			for _, element := range elements {
				if ok, err := t.admits(rows, element); err != nil {
					return maybe[list]{}, err
				} else if ok {
					kept[i] = append(kept[i], element)
				}
			}
		}
		return combine(kept[0], kept[1])
	}
}

func newNestedUpdate(s settings) (folder, error) {
	t, err := newNestedTable(s)
	if len(t.key) == 0 {
		return t.foldAppending, err
	}
	return t.foldByKey, err
}

func (t nestedTable) foldAppending(in records) (arrow.Array, error) {
	r, rows := listReducer(in.values), elementsOf(in.values).(*array.Struct)
	r.add = func(state, input maybe[list]) (maybe[list], error) {
		room := max(t.limit-len(state.value), 0)
		if !input.valid || state.valid && room == 0 {
			return state, nil
		}
		return t.admitted(rows, func(state, input list) (maybe[list], error) {
			return some(append(state, input[:min(room, len(input))]...)), nil
		})(state.value, input.value)
	}
	r.retract = both(t.admitted(rows, func(state, input list) (maybe[list], error) {
		retracted := newKeyed(keyIn(rows), input)
		return some(slices.DeleteFunc(state, func(element int32) bool { return retracted.find(element) != none })), nil
	}))
	return r.fold(in)
}

func (t nestedTable) foldByKey(in records) (arrow.Array, error) {
	r, rows := listReducer(in.values), elementsOf(in.values).(*array.Struct)
	keyOf, compare := keyIn(fieldsAt(rows, t.key)...), compareRows(fieldsAt(rows, t.sequence))
	upsert := t.admitted(rows, func(state, input list) (maybe[list], error) {
		merged := newKeyed(keyOf)
		for i, element := range slices.Concat(state, input) {
			old := merged.find(element)
			if old == none && (i < len(state) || len(merged.places) < t.limit) || old != none && compare(element, old) >= 0 {
				merged.put(element)
			}
		}
		return merged.result()
	})
	r.add = func(state, input maybe[list]) (maybe[list], error) {
		if !input.valid {
			return state, nil
		}
		return upsert(state.value, input.value)
	}
	r.retract = both(t.admitted(rows, func(state, input list) (maybe[list], error) {
		return newKeyed(keyOf, state).remove(input...).result()
	}))
	return r.fold(in)
}

func newNestedPartialUpdate(s settings) (folder, error) {
	t, err := newNestedTable(s)
	if err == nil && len(t.key) == 0 {
		err = errors.New("it has no nested-key")
	}
	return t.foldPartially, err
}

// A patched row takes each field from the last of its elements in which that is not NULL.
type patched = list

func (t nestedTable) foldPartially(in records) (arrow.Array, error) {
	rows, elementsAt := elementsOf(in.values).(*array.Struct), listReducer(in.values).read
	keyOf := keyIn(fieldsAt(rows, t.key)...)
	return reducer[[]patched]{
		read: func(row int32) []patched { return slices.Collect(slices.Chunk(elementsAt(row), 1)) },
		add: func(state, input maybe[[]patched]) (maybe[[]patched], error) {
			if !input.valid {
				return state, nil
			}
			var merged []patched
			places := map[string]int{}
			for _, row := range slices.Concat(state.value, input.value) {
				if ok, err := t.admits(rows, row[0]); err != nil {
					return state, err
				} else if !ok {
					continue
				}
				key := keyOf(row[0])
				if at, found := places[key]; found {
					merged[at] = append(merged[at], row...)
				} else {
					places[key], merged = len(merged), append(merged, row)
				}
			}
			return some(merged), nil
		},
		build: func(states []maybe[[]patched]) (arrow.Array, error) {
			return buildLists(in.values.DataType(), states, func(all []patched) (arrow.Array, error) {
				return buildPatched(rows, all)
			})
		},
	}.fold(in)
}

func buildPatched(rows *array.Struct, all []patched) (_ arrow.Array, err error) {
	fields, picked := make([]arrow.Array, rows.NumField()), make([]int32, len(all))
	present := make([]maybe[struct{}], len(all))
	for at := range fields {
		for i, row := range all {
			picked[i], present[i].valid = row[0], rows.IsValid(int(row[0]))
			for _, element := range row[1:] {
				if rows.Field(at).IsValid(int(element)) {
					picked[i] = element
				}
			}
		}
		if fields[at], err = take(rows.Field(at), picked); err != nil {
			return nil, err
		}
	}
	return column.New(rows.DataType(), len(all), validityOf(present), fields), nil
}

package engine

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// A list is an ARRAY or a MAP, as rows of the array that holds all elements or
// entries. Where Paimon leaves these in the order of a hash table, a list has
// them in the order in which they first came.
type list = []int32

func elementsOf(values arrow.Array) arrow.Array { return values.(array.ListLike).ListValues() }

// listReducer returns a reducer that lacks only its combiners.
func listReducer(values arrow.Array) reducer[list] {
	offsets := column.Offsets(values)
	return reducer[list]{
		read: func(row int32) list {
			elements := make(list, offsets[row+1]-offsets[row])
			for i := range elements {
				elements[i] = offsets[row] + int32(i)
			}
			return elements
		},
		build: func(states []maybe[list]) (arrow.Array, error) {
			return buildLists(values.DataType(), states, func(rows list) (arrow.Array, error) {
				return take(elementsOf(values), rows)
			})
		},
	}
}

func buildLists[E any](typ arrow.DataType, states []maybe[[]E], build func([]E) (arrow.Array, error)) (arrow.Array, error) {
	var all []E
	offsets := make([]int32, len(states)+1)
	for i, state := range states {
		all = append(all, state.value...)
		offsets[i+1] = int32(len(all))
	}
	elements, err := build(all)
	if err != nil {
		return nil, err
	}
	return column.New(typ, len(states), validityOf(states), []arrow.Array{elements}, arrow.GetBytes(offsets)), nil
}

// keyed holds one element for each key.
type keyed struct {
	keyOf func(element int32) string
	// elements has none in the place of a key that was removed.
	elements list
	places   map[string]int
}

func newKeyed(keyOf func(int32) string, elements ...list) *keyed {
	k := &keyed{keyOf: keyOf, places: map[string]int{}}
	for _, element := range slices.Concat(elements...) {
		k.put(element)
	}
	return k
}

func keyIn(columns ...arrow.Array) func(int32) string {
	return func(element int32) string { return identity(element, columns...) }
}

// find returns the element that has the same key, or none.
func (k *keyed) find(element int32) int32 {
	if at, found := k.places[k.keyOf(element)]; found {
		return k.elements[at]
	}
	return none
}

func (k *keyed) put(element int32) {
	key := k.keyOf(element)
	if at, found := k.places[key]; found {
		k.elements[at] = element
	} else {
		k.places[key], k.elements = len(k.elements), append(k.elements, element)
	}
}

func (k *keyed) remove(elements ...int32) *keyed {
	for _, element := range elements {
		key := k.keyOf(element)
		if at, found := k.places[key]; found {
			k.elements[at] = none
			delete(k.places, key)
		}
	}
	return k
}

func (k *keyed) result() (maybe[list], error) {
	return some(slices.DeleteFunc(k.elements, func(element int32) bool { return element == none })), nil
}

func isBytes(typ format.Type) bool { return typ.Kind == format.Binary || typ.Kind == format.VarBinary }

func newCollect(s settings) (folder, error) {
	distinct, elementType := s.flag("distinct"), s.Type.Fields[0].Type
	return func(in records) (arrow.Array, error) {
		elements, asked := elementsOf(in.values), 0
		keyOf := func(element int32) string {
			// To Java no two arrays of bytes are equal, not even two reads of one element.
			if isBytes(elementType) && elements.IsValid(int(element)) {
				asked++
				return strconv.Itoa(asked)
			}
			return identity(element, elements)
		}
		r := listReducer(in.values)
		// Paimon's wrapper for ignore-retract loses this rule of the function.
		r.appendsLate = !in.ignoresRetract
		r.add = func(state, input maybe[list]) (maybe[list], error) {
			switch {
			case !state.valid && !input.valid:
				return state, nil
			case !distinct:
				return some(append(state.value, input.value...)), nil
			case !elementType.IsNested():
				return newKeyed(keyOf, state.value, input.value).result()
			}
			// Repeats that are already among nested elements stay.
			seen := newKeyed(keyOf, state.value)
			for _, element := range input.value {
				if seen.find(element) == none {
					seen.put(element)
					state.value = append(state.value, element)
				}
			}
			return some(state.value), nil
		}
		r.retract = both(func(state, input list) (maybe[list], error) {
			owed := map[string]int{}
			for _, element := range input {
				owed[keyOf(element)]++
			}
			var kept list
			for _, element := range state {
				key := keyOf(element)
				if owed[key]--; owed[key] < 0 {
					kept = append(kept, element)
				}
			}
			return some(kept), nil
		})
		return r.fold(in)
	}, nil
}

var errBytesKeys = errors.New("keys of bytes are not supported, as Paimon would repeat them")

func newMergeMap(s settings) (folder, error) {
	if isBytes(s.Type.Fields[0].Type) {
		return nil, errBytesKeys
	}
	return func(in records) (arrow.Array, error) {
		r, keyOf := listReducer(in.values), keyIn(in.values.(*array.Map).Keys())
		r.add = either(func(state, input list) (maybe[list], error) { return newKeyed(keyOf, state, input).result() })
		r.retract = both(func(state, input list) (maybe[list], error) {
			return newKeyed(keyOf, state).remove(input...).result()
		})
		return r.fold(in)
	}, nil
}

func newMergeMapByTime(s settings) (folder, error) {
	row := s.Type.Fields[1].Type
	if isBytes(s.Type.Fields[0].Type) {
		return nil, errBytesKeys
	} else if row.Kind != format.Row {
		return nil, errType
	}
	name := s.option("ts-field", row.Fields[len(row.Fields)-1].Name)
	at := row.Fields.Index(name)
	if at < 0 || row.Fields[at].Type.Arrow().ID() != arrow.STRING {
		return nil, fmt.Errorf("its ts-field %q is not a field of text", name)
	}
	return func(in records) (arrow.Array, error) {
		r, maps := listReducer(in.values), in.values.(*array.Map)
		rows := maps.Items().(*array.Struct)
		times := rows.Field(at).(*array.String)
		hasTime := func(entry int32) bool { return entry != none && rows.IsValid(int(entry)) && times.IsValid(int(entry)) }
		// Java orders text by its UTF-16 units.
		time := func(entry int32) []uint16 { return utf16.Encode([]rune(times.Value(int(entry)))) }
		r.add = either(func(state, input list) (maybe[list], error) {
			merged := newKeyed(keyIn(maps.Keys()), state)
			for _, entry := range input {
				if old := merged.find(entry); rows.IsNull(int(entry)) {
					merged.remove(entry)
				} else if hasTime(entry) && (!hasTime(old) || slices.Compare(time(entry), time(old)) > 0) {
					merged.put(entry)
				}
			}
			return merged.result()
		})
		return r.fold(in)
	}, nil
}

package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

const (
	lastValue        = "last_value"
	lastNonNullValue = "last_non_null_value"
	primaryKey       = "primary-key"
)

// A function is an aggregate function, set up for one column.
type function struct {
	name, column   string
	fold           folder
	ignoresRetract bool
}

// settings are a column and its options.
type settings struct {
	format.Field
	table table
}

func (s settings) key(option string) string { return "fields." + s.Name + "." + option }
func (s settings) flag(option string) bool  { return s.table.Flag(s.key(option)) }

func (s settings) option(name, fallback string) string {
	if value, isSet := s.table.Options[s.key(name)]; isSet {
		return value
	}
	return fallback
}

type constructor func(settings) (folder, error)

var constructors = map[string]constructor{
	primaryKey:               plain(foldKey),
	lastValue:                plain(foldLast),
	lastNonNullValue:         plain(foldLastNonNull),
	"first_value":            plain(foldFirst(false)),
	"first_non_null_value":   plain(foldFirst(true)),
	"first_not_null_value":   plain(foldFirst(true)),
	"min":                    newExtreme(false),
	"max":                    newExtreme(true),
	"bool_and":               only(plain(foldExtreme(false)), format.Boolean),
	"bool_or":                only(plain(foldExtreme(true)), format.Boolean),
	"sum":                    newArithmetic(false),
	"product":                newArithmetic(true),
	"listagg":                only(newListAgg, format.VarChar),
	"rbm32":                  only(plain(foldBytes(either(union32))), format.VarBinary),
	"rbm64":                  only(plain(foldBytes(either(union64))), format.VarBinary),
	"collect":                only(newCollect, format.Array),
	"merge_map":              only(newMergeMap, format.Map),
	"merge_map_with_keytime": only(newMergeMapByTime, format.Map),
	"nested_update":          only(newNestedUpdate, format.Array),
	"nested_partial_update":  only(newNestedPartialUpdate, format.Array),
}

var errType = errors.New("it does not apply to the column's type")

func plain(fold folder) constructor { return func(settings) (folder, error) { return fold, nil } }

func only(construct constructor, kind format.Kind) constructor {
	return func(s settings) (folder, error) {
		if s.Type.Kind != kind {
			return nil, errType
		}
		return construct(s)
	}
}

// functionName returns the function that the options give a column, or "".
func (t table) functionName(field format.Field) string {
	return cmp.Or(settings{field, t}.option("aggregate-function", ""), t.Options["fields.default-aggregate-function"])
}

func (t table) newFunction(field format.Field, name string) (function, error) {
	s := settings{field, t}
	f, err := function{name: name, column: field.Name, ignoresRetract: s.flag("ignore-retract")}, errors.ErrUnsupported
	if construct, isKnown := constructors[name]; isKnown {
		f.fold, err = construct(s)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return f, fmt.Errorf("column %q: the aggregate function %s is not supported: leave the column out of the query",
			field.Name, name)
	} else if err != nil {
		return f, fmt.Errorf("column %q: the aggregate function %s: %w: leave the column out of the query",
			field.Name, name, err)
	}
	return f, nil
}

package python

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// A filter is an instance of one of PySpark's Filter classes, as the worker gets it.
type filter struct {
	Class     string   `json:"class"`
	Attribute []string `json:"attribute"`
	Values    []value  `json:"values,omitempty"`
	// Negated wraps the filter in Not.
	Negated bool `json:"negated,omitempty"`

	nullable bool
}

const (
	classEqualTo       = "EqualTo"
	classEqualNullSafe = "EqualNullSafe"
	classIn            = "In"
	classIsNull        = "IsNull"
	classIsNotNull     = "IsNotNull"
)

var comparisonClasses = map[connector.CompareOp]string{
	connector.Equal:          classEqualTo,
	connector.NotEqual:       classEqualTo,
	connector.NotDistinct:    classEqualNullSafe,
	connector.Distinct:       classEqualNullSafe,
	connector.Less:           "LessThan",
	connector.LessOrEqual:    "LessThanOrEqual",
	connector.Greater:        "GreaterThan",
	connector.GreaterOrEqual: "GreaterThanOrEqual",
}

var textClasses = map[string]string{
	connector.StartsWith: "StringStartsWith",
	connector.EndsWith:   "StringEndsWith",
	connector.Contains:   "StringContains",
}

// keepsNullsInPython reports whether the obvious reader, for which Not(f) is
// "not f", would let NULLs through.
func (f filter) keepsNullsInPython() bool {
	return f.Negated && f.nullable && f.Class != classEqualNullSafe
}

// translate returns the Filter that means to a plain Python reader what expr
// means to DuckDB. Its error is the reason why there is none.
func translate(expr connector.Expr, schema *arrow.Schema) (filter, error) {
	return translator{schema: schema}.condition(expr)
}

type translator struct {
	schema *arrow.Schema
	// negated is set beneath an odd number of NOTs.
	negated bool
}

func (t translator) not() translator {
	t.negated = !t.negated
	return t
}

func (t translator) condition(expr connector.Expr) (filter, error) {
	switch e := expr.(type) {
	case connector.Not:
		return t.not().condition(e.Input)
	case connector.IsNull:
		return t.isNull(e.Input)
	case connector.Compare:
		return t.compare(e)
	case connector.In:
		return t.in(e)
	case connector.Or:
		if in, ok := asIn(e); ok {
			return t.in(in)
		}
		return filter{}, errors.New("a Python reader takes OR only between equalities on one column")
	case connector.And:
		return filter{}, errors.New("a Python reader takes no nested AND")
	case connector.Call:
		if class, ok := textClasses[e.Name]; ok && len(e.Args) == 2 {
			return t.text(class, e.Args[0], e.Args[1])
		}
		if e.Name == connector.Like {
			return filter{}, errors.New("a Python reader takes LIKE only as 'text%', '%text' or '%text%'")
		}
	}
	return t.boolean(expr)
}

func (t translator) boolean(expr connector.Expr) (filter, error) {
	wanted := connector.Literal{Type: arrow.FixedWidthTypes.Boolean, Value: !t.negated}
	t.negated = false
	return t.build(classEqualTo, expr, wanted)
}

func (t translator) isNull(input connector.Expr) (filter, error) {
	column, err := resolve(input, t.schema)
	if err != nil {
		return filter{}, err
	}
	if t.negated {
		return filter{Class: classIsNotNull, Attribute: column.path}, nil
	}
	return filter{Class: classIsNull, Attribute: column.path}, nil
}

func (t translator) compare(c connector.Compare) (filter, error) {
	class, known := comparisonClasses[c.Op]
	if !known {
		return filter{}, fmt.Errorf("a Python reader has no filter for %s", c.Op)
	}
	literal, ok := c.Right.(connector.Literal)
	if !ok {
		return filter{}, errors.New("a Python reader compares a column only with a constant")
	}
	if c.Op == connector.NotEqual || c.Op == connector.Distinct {
		t = t.not()
	}
	if class == classEqualNullSafe && literal.Value == nil {
		return t.isNull(c.Left)
	}
	f, err := t.build(class, c.Left, literal)
	if err != nil {
		return filter{}, err
	}
	if f.Values[0].Type == "float" && (c.Op == connector.Greater || c.Op == connector.GreaterOrEqual) {
		return filter{}, errors.New("SQL puts NaN above every number, and Python does not")
	}
	return f, nil
}

func (t translator) in(in connector.In) (filter, error) {
	// A NULL in the list matches nothing, though None would in Python.
	values := slices.DeleteFunc(slices.Clone(in.Values), func(l connector.Literal) bool { return l.Value == nil })
	if len(values) == 0 || t.negated && len(values) < len(in.Values) {
		return filter{}, errNullConstant
	}
	if len(values) == 1 {
		return t.build(classEqualTo, in.Input, values...)
	}
	return t.build(classIn, in.Input, values...)
}

func (t translator) text(class string, input, pattern connector.Expr) (filter, error) {
	literal, ok := pattern.(connector.Literal)
	if !ok || literal.Type.ID() != arrow.STRING {
		return filter{}, errors.New("a Python reader searches only for constant text")
	}
	return t.build(class, input, literal)
}

var errNullConstant = errors.New("a NULL constant is unknown to SQL, and None is a value to Python")

// build makes the filter that tests a column against constants.
func (t translator) build(class string, input connector.Expr, literals ...connector.Literal) (filter, error) {
	column, err := resolve(input, t.schema)
	if err != nil {
		return filter{}, err
	}
	f := filter{Class: class, Attribute: column.path, Negated: t.negated, nullable: column.nullable}
	for _, literal := range literals {
		if literal.Value == nil {
			return filter{}, errNullConstant
		}
		if number, ok := literal.Value.(float64); ok && math.IsNaN(number) {
			return filter{}, errors.New("SQL has NaN equal to itself, and Python does not")
		}
		v, err := valueOf(literal, column.typ)
		if err != nil {
			return filter{}, err
		}
		f.Values = append(f.Values, v)
	}
	return f, nil
}

// asIn recognises a short IN list, which DuckDB turns into equalities.
func asIn(or connector.Or) (connector.In, bool) {
	var in connector.In
	for _, term := range or.Terms {
		equality, _ := term.(connector.Compare)
		literal, ok := equality.Right.(connector.Literal)
		if !ok || equality.Op != connector.Equal {
			return connector.In{}, false
		}
		if in.Input != nil && !reflect.DeepEqual(in.Input, equality.Left) {
			return connector.In{}, false
		}
		in.Input, in.Values = equality.Left, append(in.Values, literal)
	}
	return in, in.Input != nil
}

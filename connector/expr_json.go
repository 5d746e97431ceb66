package connector

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// MarshalExprs turns expressions into bytes, for a [Splitter] to put in its parts.
func MarshalExprs(exprs []Expr) ([]byte, error) {
	var e exprEncoder
	encoded := encodedExprs{Exprs: e.list(exprs...)}
	var types bytes.Buffer
	err := ipc.NewWriter(&types, ipc.WithSchema(arrow.NewSchema(e.types, nil))).Close()
	if err = errors.Join(e.err, err); err != nil {
		return nil, err
	}
	encoded.Types = types.Bytes()
	return json.Marshal(encoded)
}

// UnmarshalExprs is the reverse of [MarshalExprs].
func UnmarshalExprs(data []byte) ([]Expr, error) {
	var encoded encodedExprs
	if err := json.Unmarshal(data, &encoded); err != nil {
		return nil, err
	}
	types, err := ipc.NewReader(bytes.NewReader(encoded.Types))
	if err != nil {
		return nil, err
	}
	defer types.Release()
	d := exprDecoder{types: types.Schema().Fields()}
	exprs := d.list(encoded.Exprs)
	return exprs, d.err
}

type encodedExprs struct {
	// Types is an Arrow schema, with a field for each type in use.
	Types []byte
	Exprs []exprNode
}

type exprNode struct {
	Kind  string
	Name  string `json:",omitempty"`
	Index int    `json:",omitempty"`
	// Type counts from 1, and is 0 for none.
	Type  int        `json:",omitempty"`
	Args  []exprNode `json:",omitempty"`
	Bits  []uint64   `json:",omitempty"`
	Bytes []byte     `json:",omitempty"`
}

type exprEncoder struct {
	types []arrow.Field
	err   error
}

func (e *exprEncoder) list(exprs ...Expr) []exprNode {
	nodes := make([]exprNode, len(exprs))
	for i, expr := range exprs {
		nodes[i] = e.node(expr)
	}
	return nodes
}

func (e *exprEncoder) node(expr Expr) exprNode {
	switch expr := expr.(type) {
	case nil:
		return exprNode{}
	case Column:
		return exprNode{Kind: "column", Name: expr.Name, Index: expr.Index, Type: e.number(expr.Type)}
	case Literal:
		node := e.value(expr.Value)
		node.Type = e.number(expr.Type)
		return node
	case Compare:
		return exprNode{Kind: "compare", Name: string(expr.Op), Args: e.list(expr.Left, expr.Right)}
	case And:
		return exprNode{Kind: "and", Args: e.list(expr.Terms...)}
	case Or:
		return exprNode{Kind: "or", Args: e.list(expr.Terms...)}
	case Not:
		return exprNode{Kind: "not", Args: e.list(expr.Input)}
	case IsNull:
		return exprNode{Kind: "is null", Args: e.list(expr.Input)}
	case In:
		args := e.list(expr.Input)
		for _, value := range expr.Values {
			args = append(args, e.node(value))
		}
		return exprNode{Kind: "in", Args: args}
	case Cast:
		return exprNode{Kind: "cast", Type: e.number(expr.Type), Args: e.list(expr.Input)}
	case Case:
		args := e.list(expr.Else)
		for _, when := range expr.Whens {
			args = append(args, e.list(when.Condition, when.Value)...)
		}
		return exprNode{Kind: "case", Args: args}
	case Call:
		return exprNode{Kind: "call", Name: expr.Name, Type: e.number(expr.Type), Args: e.list(expr.Args...)}
	}
	e.err = fmt.Errorf("cannot encode the expression %s", expr)
	return exprNode{}
}

// value keeps every bit, as JSON's own numbers and text would not.
func (e *exprEncoder) value(value any) exprNode {
	bits := func(kind string, words ...uint64) exprNode { return exprNode{Kind: kind, Bits: words} }
	switch value := value.(type) {
	case nil:
		return bits("null")
	case bool:
		return bits(fmt.Sprint(value))
	case int64:
		return bits("signed", uint64(value))
	case uint64:
		return bits("unsigned", value)
	case float64:
		return bits("float", math.Float64bits(value))
	case decimal128.Num:
		return bits("decimal", uint64(value.HighBits()), value.LowBits())
	case string:
		return exprNode{Kind: "text", Bytes: []byte(value)}
	case []byte:
		return exprNode{Kind: "bytes", Bytes: value}
	case arrow.Date32:
		return bits("date", uint64(value))
	case arrow.Time64:
		return bits("time", uint64(value))
	case arrow.Timestamp:
		return bits("timestamp", uint64(value))
	case arrow.MonthDayNanoInterval:
		return bits("interval", uint64(value.Months), uint64(value.Days), uint64(value.Nanoseconds))
	}
	e.err = fmt.Errorf("cannot encode a constant of type %T", value)
	return exprNode{}
}

func (e *exprEncoder) number(typ arrow.DataType) int {
	if typ == nil {
		return 0
	}
	if i := slices.IndexFunc(e.types, func(known arrow.Field) bool { return arrow.TypeEqual(known.Type, typ) }); i >= 0 {
		return i + 1
	}
	e.types = append(e.types, arrow.Field{Type: typ})
	return len(e.types)
}

type exprDecoder struct {
	types []arrow.Field
	err   error
}

func (d *exprDecoder) list(nodes []exprNode) []Expr {
	var exprs []Expr
	for _, node := range nodes {
		exprs = append(exprs, d.expr(node))
	}
	return exprs
}

// item returns the zero value, and notes an error, if the list is too short.
func item[T any](d *exprDecoder, list []T, index int) (value T) {
	if index < 0 || index >= len(list) {
		d.err = errors.New("an encoded expression is damaged")
		return value
	}
	return list[index]
}

func (d *exprDecoder) expr(node exprNode) Expr {
	arg := func(index int) Expr { return d.expr(item(d, node.Args, index)) }
	switch node.Kind {
	case "":
		return nil
	case "column":
		return Column{Index: node.Index, Name: node.Name, Type: d.typeOf(node)}
	case "compare":
		return Compare{CompareOp(node.Name), arg(0), arg(1)}
	case "and":
		return And{d.list(node.Args)}
	case "or":
		return Or{d.list(node.Args)}
	case "not":
		return Not{arg(0)}
	case "is null":
		return IsNull{arg(0)}
	case "in":
		in := In{Input: arg(0)}
		for i := 1; i < len(node.Args); i++ {
			in.Values = append(in.Values, d.literal(node.Args[i]))
		}
		return in
	case "cast":
		return Cast{arg(0), d.typeOf(node)}
	case "case":
		choice := Case{Else: arg(0)}
		for i := 1; i < len(node.Args); i += 2 {
			choice.Whens = append(choice.Whens, When{arg(i), arg(i + 1)})
		}
		return choice
	case "call":
		return Call{node.Name, d.list(node.Args), d.typeOf(node)}
	}
	return d.literal(node)
}

func (d *exprDecoder) literal(node exprNode) Literal {
	literal := Literal{Type: d.typeOf(node)}
	word := func(index int) uint64 { return item(d, node.Bits, index) }
	switch node.Kind {
	case "null":
	case "true", "false":
		literal.Value = node.Kind == "true"
	case "signed":
		literal.Value = int64(word(0))
	case "unsigned":
		literal.Value = word(0)
	case "float":
		literal.Value = math.Float64frombits(word(0))
	case "decimal":
		literal.Value = decimal128.New(int64(word(0)), word(1))
	case "text":
		literal.Value = string(node.Bytes)
	case "bytes":
		literal.Value = append([]byte{}, node.Bytes...)
	case "date":
		literal.Value = arrow.Date32(word(0))
	case "time":
		literal.Value = arrow.Time64(word(0))
	case "timestamp":
		literal.Value = arrow.Timestamp(word(0))
	case "interval":
		literal.Value = arrow.MonthDayNanoInterval{Months: int32(word(0)), Days: int32(word(1)), Nanoseconds: int64(word(2))}
	default:
		d.err = fmt.Errorf("an encoded expression is of the unknown kind %q", node.Kind)
	}
	return literal
}

func (d *exprDecoder) typeOf(node exprNode) arrow.DataType {
	if node.Type == 0 {
		return nil
	}
	return item(d, d.types, node.Type-1).Type
}

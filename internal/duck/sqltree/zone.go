package sqltree

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// A source knows nothing of the session's time zone, and its own table of zones
// may differ. So work that depends on the zone is offered only when that is UTC,
// and then says so.

const dependsOnZone = "it depends on the session's time zone, and sources are offered that only when it is UTC"

// zoneFreeCalls take an instant and do not ask for the session's zone.
var zoneFreeCalls = []string{"timezone", "greatest", "least"}

func isZoned(typ arrow.DataType) bool {
	stamp, ok := typ.(*arrow.TimestampType)
	return ok && stamp.TimeZone != ""
}

func isInstant(e connector.Expr) bool { return isZoned(connector.TypeOf(e)) }

// atUTC turns an instant into a plain timestamp, or one back.
func atUTC(e connector.Expr) connector.Expr {
	call := connector.Call{Name: "timezone", Args: []connector.Expr{connector.Literal{Type: arrow.BinaryTypes.String, Value: "UTC"}, e}}
	call.Type = resultType(call, nil)
	return call
}

// inSessionZone translates a call that has an instant among its arguments.
func (t *translator) inSessionZone(call connector.Call) connector.Expr {
	isPart := slices.Contains(dateParts, call.Name)
	switch {
	case !isPart && call.Name != "date_trunc":
		return t.standIn(call.String(), "sources are not offered "+call.Name+" of a timestamp with a time zone")
	case !t.settings().UTC:
		return t.standIn(call.String(), dependsOnZone)
	}
	last := len(call.Args) - 1
	call.Args[last] = atUTC(call.Args[last])
	if call.Type = resultType(call, nil); isPart {
		return call
	}
	return atUTC(call)
}

// zonedCast translates a cast from or to an instant.
func (t *translator) zonedCast(cast connector.Cast) connector.Expr {
	from := connector.TypeOf(cast.Input)
	switch {
	case from == nil:
		return cast
	case !isLocalTime(from) && !isLocalTime(cast.Type):
		return t.standIn(cast.String(), "sources are not offered this cast of a timestamp with a time zone")
	case !t.settings().UTC:
		return t.standIn(cast.String(), dependsOnZone)
	case isZoned(from):
		return castTo(atUTC(cast.Input), cast.Type)
	}
	return atUTC(castTo(cast.Input, timestamp))
}

// withoutZone compares a plain timestamp with a plain constant, where the query, as with
// now(), has made both instants. Every source can do that, and by its index.
func withoutZone(compare connector.Compare) connector.Compare {
	call, _ := compare.Left.(connector.Call)
	literal, isLiteral := compare.Right.(connector.Literal)
	if !isLiteral || call.Name != "timezone" || !isZoned(call.Type) {
		return compare
	}
	if zone, _ := call.Args[0].(connector.Literal); zone.Value != "UTC" {
		return compare
	}
	return connector.Compare{Op: compare.Op, Left: call.Args[1], Right: connector.Literal{Type: timestamp, Value: literal.Value}}
}

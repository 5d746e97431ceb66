package sqlite

import (
	"errors"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// dialect writes SQLite's SQL.
type dialect struct {
	// encoding is the file's.
	encoding string
}

func (dialect) Name() string                        { return "SQLite" }
func (dialect) Quote(name string) string            { return sqldb.QuoteName(name) }
func (dialect) NullTest(input sqldb.Operand) string { return input.SQL }

// Traits says that SQLite builds no index for a right or full join, nor within an EXISTS.
func (dialect) Traits() sqldb.Traits {
	return sqldb.Traits{NoLimit: "-1", OnlyLeftJoins: true, IndexesSubqueries: true, LoopsOverExists: true, PassOn: passOn}
}

// passOn sheds an application's own collation, which a subquery's column would need.
func passOn(column sqldb.Operand) string {
	if typeOf(column).table.collations == anyCollation {
		return column.SQL + " COLLATE BINARY"
	}
	return column.SQL
}

func (dialect) Computed(typ arrow.DataType) (any, error) {
	for _, k := range []kind{bigintKind, doubleKind, booleanKind, varcharKind, blobKind, dateKind, timestampKind} {
		if arrow.TypeEqual(typ, k.arrow()) {
			return &columnType{kind: k, computed: true}, nil
		}
	}
	if arrow.IsSignedInteger(typ.ID()) || typ.ID() == arrow.DECIMAL128 {
		return &columnType{kind: kind(connector.TypeName(typ)), computed: true}, nil
	}
	return nil, fmt.Errorf("SQLite cannot compute a value of type %s", connector.TypeName(typ))
}

func (d dialect) Select(result sqldb.Operand) string {
	switch id := result.Type.ID(); {
	case id == arrow.BOOL, result.IsColumn() && (id == arrow.DATE32 || id == arrow.TIMESTAMP):
		// The + hides the declared type from the driver, which would otherwise
		// convert the value itself and turn a bad one into zero.
		return "+" + result.SQL
	case !result.IsColumn():
		return d.Value(result)
	case id == arrow.FLOAT64:
		return result.SQL
	}
	return value(result)
}

// Value writes a plain form. Each sorts in SQLite as its type does in DuckDB:
//
//	integer, boolean   an integer
//	date, timestamp    an integer: days or microseconds since 1970
//	double             a real, or the text 'NaN'
//	decimal            its unscaled value as a blob of 16 bytes: see numbers.c
//	text               text whose collation is BINARY
func (dialect) Value(operand sqldb.Operand) string {
	sql := value(operand)
	switch typ := operand.Type.(type) {
	case *arrow.StringType:
		if collated := asBytes(operand); collated != sql {
			return "(" + collated + ")"
		}
	case *arrow.Decimal128Type:
		if _, scale, _ := sqldb.Digits(operand.OwnType()); scale != typ.Scale || operand.OwnType().ID() != arrow.DECIMAL128 {
			return scaledUp(sql, typ.Scale-scale)
		}
	case *arrow.Int64Type:
		if table := typeOf(operand).table; table.view || table.virtual { // It may hold 1.0.
			return "CAST(" + sql + " AS INTEGER)"
		}
	}
	if strings.HasPrefix(sql, "-") {
		return "(" + sql + ")"
	}
	return sql
}

// value writes an operand so that SQLite sees the value that the reader returns.
func value(operand sqldb.Operand) string {
	switch typ := typeOf(operand); {
	case typ.kind == dateKind:
		return "coalesce(iso_date(" + operand.SQL + "), " + readAsSQL(operand) + ")"
	case typ.kind == timestampKind:
		return "coalesce(iso_timestamp(" + operand.SQL + "), " + readAsSQL(operand) + ")"
	case !typ.mixed:
		return operand.SQL
	case typ.kind == doubleKind:
		return "CAST(" + operand.SQL + " AS REAL)"
	case typ.kind == blobKind:
		return "CAST(" + operand.SQL + " AS BLOB)"
	}
	return "CAST(" + operand.SQL + " AS TEXT)"
}

func readAsSQL(column sqldb.Operand) string {
	return fmt.Sprintf("read_as(%s, '%s', %s, %s)",
		column.SQL, typeOf(column).kind, quoteText(column.Column.Table.Name), quoteText(column.Column.Name))
}

// Guard calls out to Go only for a value that is not plainly of the column's type.
func (dialect) Guard(column sqldb.Operand) string {
	var plain string
	switch typ := typeOf(column); {
	case typ.enforced:
		return ""
	case typ.kind == bigintKind:
		plain = "typeof(%s) IN ('integer', 'null')"
	case typ.kind == doubleKind:
		plain = "typeof(%s) IN ('real', 'integer', 'null')"
	case typ.kind == booleanKind:
		plain = "coalesce(%s, 0) IN (0, 1)"
	case typ.kind == varcharKind && !typ.mixed:
		plain = "typeof(%s) <> 'blob'"
	default:
		return ""
	}
	return "(" + fmt.Sprintf(plain, column.SQL) + " OR " + readAsSQL(column) + " IS NOT NULL)"
}

func (dialect) Sample(table *sqldb.Table, sample connector.TableSample) (sqldb.Sampling, error) {
	var drawn string
	switch rel := table.Native.(*relation); {
	case sample.Method != connector.Bernoulli:
		return sqldb.Sampling{}, errors.New("SQLite cannot sample blocks; ask for a bernoulli sample")
	case rel.view:
		return sqldb.Sampling{}, errors.New("SQLite cannot sample a view, which has no rowid")
	case rel.virtual:
		return sqldb.Sampling{}, errors.New("SQLite cannot sample a virtual table, whose rowids may change")
	case rel.withoutRowid:
		drawn = fmt.Sprintf("draw_key(%d, %s)", sample.Seed, strings.Join(rel.key, ", "))
	case rel.rowid == "":
		return sqldb.Sampling{}, errors.New("SQLite cannot sample a table whose columns hide rowid, _rowid_ and oid")
	default:
		drawn = fmt.Sprintf("draw(%d, %s)", sample.Seed, rel.rowid)
	}
	return sqldb.Sampling{Condition: drawn + " < " + doubleLiteral(sample.UpperBound)}, nil
}

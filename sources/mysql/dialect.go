package mysql

import (
	"errors"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// dialect writes the SQL of MySQL and MariaDB, for a session that setUpSQL has set up.
//
// In the plain form, text is utf8mb4 in the bytewise collation, a FLOAT is a DOUBLE,
// a signed integer is signed, and a day that is not in the calendar is NULL.
type dialect struct{ server }

// maxScale is the most digits that MySQL computes after the point.
const maxScale = 30

func (d dialect) Name() string             { return d.product() }
func (dialect) Quote(name string) string   { return quote(name) }
func (dialect) Guard(sqldb.Operand) string { return "" }

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func quoteTable(name connector.TableName) string { return quote(name.Schema) + "." + quote(name.Name) }

func (d dialect) Traits() sqldb.Traits {
	// MariaDB hashes only bare columns, and only in joins.
	return sqldb.Traits{
		NoLimit: "18446744073709551615", OnlyLeftJoins: true, NoFullJoins: true,
		IndexesSubqueries: d.mariaDB, LoopsOverExists: d.mariaDB, MaxBytes: d.maxPacket, CheckSort: d.checkSort,
	}
}

// checkSort keeps a row's keys so short that a sort has room for the 15 rows that it needs, and some more.
func (d dialect) checkSort(keys []sqldb.Operand) error {
	var bytes int64
	for _, key := range keys {
		if arrow.IsBaseBinary(key.Type.ID()) {
			bytes += min(factsOf(key).bytes, maxSortBytes) + sortOverhead
		}
	}
	if bytes > workMemory/20 {
		return fmt.Errorf("%s may have no room to sort by so many long keys", d.Name())
	}
	return nil
}

// typeOf returns the zero type for anything but a table's column.
func typeOf(operand sqldb.Operand) *columnType {
	if operand.Column == nil {
		return &columnType{}
	}
	return operand.Column.Native.(*columnType)
}

func apply(format, sql string) string {
	if format == "" {
		return sql
	}
	return fmt.Sprintf(format, sql)
}

func (d dialect) Computed(typ arrow.DataType) (any, error) {
	ok := arrow.IsInteger(typ.ID())
	switch typ := typ.(type) {
	case *arrow.BooleanType, *arrow.Float32Type, *arrow.Float64Type, *arrow.StringType, *arrow.BinaryType, *arrow.Date32Type:
		ok = true
	case *arrow.Decimal128Type:
		ok = typ.Scale <= maxScale
	case *arrow.Time64Type:
		ok = typ.Unit == arrow.Microsecond
	case *arrow.TimestampType:
		ok = typ.Unit == arrow.Microsecond
	}
	if !ok {
		return nil, fmt.Errorf("%s cannot compute a value of type %s", d.Name(), connector.TypeName(typ))
	}
	return nil, nil
}

func (d dialect) Select(result sqldb.Operand) string {
	switch {
	case result.IsColumn():
		return apply(typeOf(result).selected, result.SQL)
	case factsOf(result).isBytes: // They are UTF-8 already.
		return result.SQL
	}
	return d.Value(result)
}

func (d dialect) Value(operand sqldb.Operand) string {
	sql := d.unwidened(operand)
	from := operand.OwnType()
	switch to := operand.Type.(type) {
	case *arrow.Decimal128Type:
		if operand.Narrow != nil || operand.Literal != nil && to.Scale == 0 { // It would overflow as an integer.
			return fmt.Sprintf("CAST(%s AS DECIMAL(%d, %d))", sql, to.Precision, to.Scale)
		}
	case *arrow.TimestampType:
		if from.ID() == arrow.DATE32 {
			return "CAST(" + sql + " AS DATETIME(6))"
		}
	case *arrow.BinaryType:
		if operand.Column != nil && !typeOf(operand).isLong { // CASE would pad a BINARY(n) to the longest.
			return "CAST(" + sql + " AS BINARY)"
		}
	}
	if arrow.IsSignedInteger(operand.Type.ID()) && !arrow.IsSignedInteger(from.ID()) {
		return "CAST(" + sql + " AS SIGNED)"
	}
	return sql
}

// unwidened is the plain form, but for the casts that comparisons and keys can do without.
func (d dialect) unwidened(operand sqldb.Operand) string {
	sql := apply(typeOf(operand).plain, operand.SQL)
	switch facts := factsOf(operand); {
	case operand.Type.ID() != arrow.STRING:
		return sql
	case facts.isBytes:
		return fmt.Sprintf("CAST(%s AS CHAR(%d))", sql, facts.characters)
	case operand.Column != nil, operand.Literal != nil && strings.HasPrefix(sql, hexText):
		return sql + " COLLATE " + d.bytewise()
	}
	return sql
}

func (d dialect) NullTest(input sqldb.Operand) string {
	if typeOf(input).isDate {
		return d.unwidened(input)
	}
	return input.SQL
}

// sampleBits is how much of a hash makes a row's draw. A float64 holds that many.
const sampleBits = 52

// Sample hashes the seed and the row's key. RAND(seed) would draw anew for each joined row,
// and pick other rows under another plan.
func (d dialect) Sample(table *sqldb.Table, sample connector.TableSample) (sqldb.Sampling, error) {
	rel := table.Native.(relation)
	switch {
	case sample.Method != connector.Bernoulli:
		return sqldb.Sampling{}, fmt.Errorf("%s cannot sample blocks", d.Name())
	case rel.isView:
		return sqldb.Sampling{}, errors.New(d.Name() + " cannot sample a view, which has no unique key to draw by")
	case len(rel.rowKey) == 0:
		return sqldb.Sampling{}, errors.New(d.Name() + " can draw a repeatable sample only by a primary key, or a unique key that is NOT NULL")
	}
	parts := []string{fmt.Sprint(sample.Seed)}
	for _, column := range rel.rowKey {
		part := apply(column.Native.(*columnType).selected, quote(column.Name))
		if arrow.IsBaseBinary(column.Type.ID()) {
			part = "HEX(" + part + ")" // It may hold the separator.
		}
		parts = append(parts, part)
	}
	condition := fmt.Sprintf("CAST(CONV(LEFT(SHA2(CONCAT_WS(':', %s), 256), %d), 16, 10) AS SIGNED) < %d",
		strings.Join(parts, ", "), sampleBits/4, int64(sample.UpperBound*(1<<sampleBits)))
	return sqldb.Sampling{Condition: condition}, nil
}

package connector

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

var typeNames = map[arrow.Type]string{
	arrow.BOOL:                    "boolean",
	arrow.INT8:                    "tinyint",
	arrow.INT16:                   "smallint",
	arrow.INT32:                   "int",
	arrow.INT64:                   "bigint",
	arrow.UINT8:                   "utinyint",
	arrow.UINT16:                  "usmallint",
	arrow.UINT32:                  "uinteger",
	arrow.UINT64:                  "ubigint",
	arrow.FLOAT32:                 "float",
	arrow.FLOAT64:                 "double",
	arrow.STRING:                  "string",
	arrow.LARGE_STRING:            "string",
	arrow.BINARY:                  "binary",
	arrow.LARGE_BINARY:            "binary",
	arrow.FIXED_SIZE_BINARY:       "binary",
	arrow.DATE32:                  "date",
	arrow.TIME32:                  "time",
	arrow.TIME64:                  "time",
	arrow.DURATION:                "interval",
	arrow.INTERVAL_MONTH_DAY_NANO: "interval",
}

// TypeName returns the SQL name of a column type, as EXPLAIN shows it.
func TypeName(t arrow.DataType) string {
	if name, ok := typeNames[t.ID()]; ok {
		return name
	}
	switch t := t.(type) {
	case arrow.DecimalType:
		return fmt.Sprintf("decimal(%d,%d)", t.GetPrecision(), t.GetScale())
	case *arrow.TimestampType:
		switch {
		case t.TimeZone != "":
			return "timestamptz"
		case t.Unit == arrow.Microsecond:
			return "timestamp"
		}
		return "timestamp_" + t.Unit.String()
	case *arrow.MapType:
		return "map<" + TypeName(t.KeyType()) + "," + TypeName(t.ItemType()) + ">"
	case arrow.ListLikeType:
		return "array<" + TypeName(t.Elem()) + ">"
	case *arrow.StructType:
		fields := make([]string, t.NumFields())
		for i, field := range t.Fields() {
			fields[i] = field.Name + ":" + TypeName(field.Type)
		}
		return "struct<" + strings.Join(fields, ",") + ">"
	}
	return t.String()
}

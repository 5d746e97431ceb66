package format

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// ParquetFields returns the columns that a Parquet file's footer declares.
func ParquetFields(ctx context.Context, path storage.Path, size int64) (fields Fields, _ error) {
	handle, err := path.Open(ctx, size)
	if err != nil {
		return nil, path.Blame("data file", err)
	}
	defer func() { _ = handle.Close() }()
	err = guard(func() error {
		reader, err := file.NewParquetReader(io.NewSectionReader(handle, 0, size))
		if err == nil {
			fields, err = fieldsOfParquet(reader.MetaData().Schema)
		}
		return err
	})
	if _, isStore := errors.AsType[*fs.PathError](err); err != nil && !isStore {
		err = storage.Damaged("%v", err)
	}
	if err != nil {
		return nil, path.Blame("data file", err)
	}
	return fields, nil
}

// fieldsOfParquet gives each column the Paimon type that holds its values. Where there
// is none, it gets a type that is Unreadable.
func fieldsOfParquet(declared *schema.Schema) (Fields, error) {
	layout, err := pqarrow.NewSchemaManifest(declared, nil, &pqarrow.ArrowReadProperties{})
	if err != nil {
		return nil, err
	}
	return parquetFields(declared, layout.Fields), nil
}

func parquetFields(declared *schema.Schema, nodes []pqarrow.SchemaField) Fields {
	fields := make(Fields, len(nodes))
	for i, node := range nodes {
		fields[i] = Field{ID: i, Name: node.Field.Name, Type: parquetType(declared, node)}
	}
	return fields
}

var scalarKinds = map[arrow.Type]Kind{
	arrow.BOOL: Boolean, arrow.INT8: TinyInt, arrow.INT16: SmallInt, arrow.INT32: Int, arrow.INT64: BigInt,
	arrow.UINT8: SmallInt, arrow.UINT16: Int, arrow.UINT32: BigInt,
	arrow.FLOAT32: Float, arrow.FLOAT64: Double, arrow.DATE32: Date,
}

func parquetType(declared *schema.Schema, node pqarrow.SchemaField) Type {
	switch typ := node.Field.Type.(type) {
	case *arrow.StructType:
		return Type{Kind: Row, Fields: parquetFields(declared, node.Children)}
	case *arrow.MapType:
		parts := parquetFields(declared, node.Children[0].Children)
		parts[0].Name, parts[1].Name = "key", "value"
		return Type{Kind: Map, Fields: parts}
	case *arrow.ListType:
		return Type{Kind: Array, Fields: Fields{{Name: "element", Type: parquetType(declared, node.Children[0])}}}
	case *arrow.StringType:
		return Type{Kind: VarChar, Precision: math.MaxInt32, text: "STRING"}
	case *arrow.Uint64Type:
		return Type{Kind: Decimal, Precision: 20}
	case *arrow.BinaryType, *arrow.FixedSizeBinaryType:
		switch logical := declared.Column(node.ColIndex).LogicalType().(type) {
		case schema.JSONLogicalType, schema.EnumLogicalType:
			return Type{Kind: VarChar, Precision: math.MaxInt32, text: "STRING"}
		case schema.NoLogicalType, schema.BSONLogicalType:
			return Type{Kind: VarBinary, Precision: math.MaxInt32, text: "BYTES"}
		default:
			return Type{Kind: Kind("Parquet " + logical.String())}
		}
	case *arrow.Decimal128Type:
		return Type{Kind: Decimal, Precision: int(typ.Precision), Scale: int(typ.Scale), text: strings.ToUpper(typ.String())}
	case *arrow.Time32Type:
		return Type{Kind: Time, Precision: 3}
	case *arrow.Time64Type:
		return Type{Kind: Time, Precision: 6}
	case *arrow.TimestampType:
		// INT96 says nothing of its zone. As in DuckDB, it is a plain timestamp in microseconds.
		if declared.Column(node.ColIndex).PhysicalType() == parquet.Types.Int96 {
			return Type{Kind: Timestamp, Precision: 6}
		}
		if typ.TimeZone != "" {
			return Type{Kind: ZonedTimestamp, Precision: 3 * int(typ.Unit)}
		}
		return Type{Kind: Timestamp, Precision: 3 * int(typ.Unit)}
	}
	if kind, found := scalarKinds[node.Field.Type.ID()]; found {
		return Type{Kind: kind}
	}
	return Type{Kind: Kind("Parquet " + node.Field.Type.String())}
}

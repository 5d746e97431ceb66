package datafile

import (
	"bytes"
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/thrift/lib/go/thrift"
)

// pageHeader is Parquet's PageHeader, which the Parquet library keeps to itself.
type pageHeader struct {
	kind                      file.PageType
	plainSize, compressedSize int32
	checksum                  int32
	hasChecksum               bool
	values                    int32
	encoding                  parquet.Encoding

	// In version 1 data pages.
	definitionEncoding, repetitionEncoding parquet.Encoding

	// In version 2 data pages, whose levels are never compressed.
	nulls, rows, definitionBytes, repetitionBytes int32
	uncompressed                                  bool
}

// parsePageHeader picks fields by their numbers in parquet.thrift, and returns the header's length.
func parsePageHeader(data []byte) (pageHeader, int, error) {
	input := &thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(data)}
	protocol := thrift.NewTCompactProtocolConf(input, &thrift.TConfiguration{MaxMessageSize: int32(len(data))})
	outer, err := readStruct(protocol, 1)
	if err != nil {
		return pageHeader{}, 0, err
	}
	h := pageHeader{kind: file.PageType(outer.ints[1]), plainSize: outer.ints[2], compressedSize: outer.ints[3]}
	h.checksum, h.hasChecksum = outer.ints[4]

	var inner map[int16]int32
	switch h.kind {
	case file.PageTypeDataPage:
		inner = outer.structs[5].ints
		h.encoding = parquet.Encoding(inner[2])
		h.definitionEncoding, h.repetitionEncoding = parquet.Encoding(inner[3]), parquet.Encoding(inner[4])
	case file.PageTypeDictionaryPage:
		inner = outer.structs[7].ints
		h.encoding = parquet.Encoding(inner[2])
	case file.PageTypeDataPageV2:
		inner = outer.structs[8].ints
		h.nulls, h.rows, h.encoding = inner[2], inner[3], parquet.Encoding(inner[4])
		h.definitionBytes, h.repetitionBytes = inner[5], inner[6]
		compressed, isSet := inner[7]
		h.uncompressed = isSet && compressed == 0
	}
	if inner == nil {
		return pageHeader{}, 0, errors.New("the page is of no known type")
	}
	h.values = inner[1]
	return h, len(data) - input.Len(), nil
}

// thriftStruct holds the fields of a struct by number, with booleans as 0 and 1.
type thriftStruct struct {
	ints    map[int16]int32
	structs map[int16]thriftStruct
}

// readStruct skips fields of other types, and structs nested deeper than depth.
func readStruct(protocol *thrift.TCompactProtocol, depth int) (thriftStruct, error) {
	ctx := context.Background()
	fields := thriftStruct{ints: map[int16]int32{}, structs: map[int16]thriftStruct{}}
	_, err := protocol.ReadStructBegin(ctx)
	for err == nil {
		var typ thrift.TType
		var id int16
		switch _, typ, id, err = protocol.ReadFieldBegin(ctx); {
		case err != nil:
		case typ == thrift.STOP:
			return fields, protocol.ReadStructEnd(ctx)
		case typ == thrift.I32:
			fields.ints[id], err = protocol.ReadI32(ctx)
		case typ == thrift.BOOL:
			var isTrue bool
			isTrue, err = protocol.ReadBool(ctx)
			if fields.ints[id] = 0; isTrue {
				fields.ints[id] = 1
			}
		case typ == thrift.STRUCT && depth > 0:
			fields.structs[id], err = readStruct(protocol, depth-1)
		default:
			err = protocol.Skip(ctx, typ)
		}
	}
	return fields, err
}

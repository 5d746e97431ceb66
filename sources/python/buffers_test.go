package python

import (
	"bytes"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestOnlyReleasedBatchesAreRecycled(t *testing.T) {
	const rows, batches = 10_000, 200
	schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)
	schemaPayload := ipc.GetSchemaPayload(schema, memory.DefaultAllocator)
	decoder, err := newDecoder(encodePayload(t, schemaPayload))
	if err != nil {
		t.Fatal(err)
	}
	defer decoder.close()

	kept := map[int64]*array.Int64{}
	parts := map[*byte]bool{}
	for n := range int64(batches) {
		builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
		builder.Field(0).(*array.Int64Builder).AppendValues(slices.Repeat([]int64{n}, rows), nil)
		payload, err := ipc.GetRecordBatchPayload(builder.NewRecordBatch())
		if err != nil {
			t.Fatal(err)
		}
		part := encodePayload(t, payload)
		parts[&part[0]] = true
		message := recycledBuffer(part)
		batch, err := decoder.decode(message)
		message.Release()
		if err != nil {
			t.Fatal(err)
		}
		if n%10 == 0 {
			kept[n] = array.NewSlice(batch.Column(0), 1, rows).(*array.Int64)
		}
		batch.Release()
	}
	for n, column := range kept {
		if !slices.Equal(column.Int64Values(), slices.Repeat([]int64{n}, rows-1)) {
			t.Errorf("a slice of batch %d was overwritten", n)
		}
	}
	if len(parts) == batches {
		t.Error("no part was used again")
	}
}

func encodePayload(t *testing.T, payload ipc.Payload) []byte {
	var message bytes.Buffer
	if _, err := payload.WritePayload(&message); err != nil {
		t.Fatal(err)
	}
	part := newPart(uint32(message.Len()))
	copy(part, message.Bytes())
	return part
}

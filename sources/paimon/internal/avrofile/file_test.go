package avrofile_test

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/avrofile"
	"github.com/scant-sql/scant/sources/paimon/internal/datafile"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// Values are compared with Java's in the connector's tests. These are about cost and damage.

const schema = `{"type": "record", "name": "r", "fields": [{"name": "id", "type": "long"},
	{"name": "tags", "type": ["null", {"type": "array", "items": "string"}]}]}`

var fields = format.Fields{
	{ID: 0, Name: "id", Type: format.Type{Kind: format.BigInt}},
	{ID: 1, Name: "tags", Type: format.Type{Kind: format.Array, Fields: format.Fields{{Name: "element", Type: format.Type{Kind: format.VarChar}}}}},
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, rows int, options ...ocf.WriterOpt) []byte {
	parsed, err := avro.Parse(schema)
	check(t, err)
	var file bytes.Buffer
	writer, err := ocf.NewWriter(&file, parsed, options...)
	check(t, err)
	for id := range int64(rows) {
		check(t, writer.Encode(map[string]any{"id": id, "tags": []string{"tag", fmt.Sprint(id * id)}}))
	}
	check(t, writer.Close())
	return file.Bytes()
}

// read stops after some rows, and returns how many it got and how many bytes that took.
func read(t testing.TB, data []byte, committed, wanted int) (rows int, _ int64, _ error) {
	name := filepath.Join(t.TempDir(), "data.avro")
	check(t, os.WriteFile(name, data, 0o644))
	path, err := storage.Parse(name)
	check(t, err)
	meter := new(connector.Meter)
	reader, err := avrofile.Open(t.Context(), datafile.Request{
		Path: path, Size: int64(len(data)), Rows: int64(committed), Stored: fields, Wanted: fields, Meter: meter,
	})
	if err != nil {
		return 0, 0, err
	}
	defer func() { check(t, reader.Close()) }()
	for rows < wanted {
		batch, err := reader.Read(min(wanted-rows, 1000))
		if err == io.EOF {
			break
		} else if err != nil {
			return rows, 0, err
		}
		for _, values := range batch.Columns {
			check(t, array.ValidateFull(values))
		}
		rows += batch.Rows
	}
	return rows, meter.Bytes.Load(), nil
}

func TestALimitReadsOneBlock(t *testing.T) {
	const rows, block = 200_000, 64_000
	data := write(t, rows, ocf.WithBlockBytes(block))
	if got, cost, err := read(t, data, rows, 10); got != 10 || cost > block*3/2 || err != nil {
		t.Errorf("%d rows cost %d of %d bytes (%v)", got, cost, len(data), err)
	}
	if got, cost, err := read(t, data, rows, rows+1); got != rows || cost != int64(len(data)) || err != nil {
		t.Errorf("%d rows cost %d of %d bytes (%v)", got, cost, len(data), err)
	}
}

func wantDamage(t *testing.T, what string, data []byte, committed int) {
	t.Helper()
	_, _, err := read(t, data, committed, committed+1)
	if err == nil || !strings.Contains(err.Error(), "data.avro: cut off or corrupt") {
		t.Errorf("%s: got the error %v", what, err)
	}
}

func TestACutOffOrMiscountedFileIsAnError(t *testing.T) {
	data := write(t, 20, ocf.WithBlockCount(7))
	for end := range data {
		wantDamage(t, fmt.Sprint(end, " bytes"), data[:end], 20)
	}
	for _, committed := range []int{14, 19, 21} {
		wantDamage(t, fmt.Sprint(committed, " rows"), data, committed)
	}
}

func TestAChangedByteGivesAnErrorOrEveryRow(t *testing.T) {
	for _, codec := range []ocf.Codec{ocf.SnappyCodec(), ocf.DeflateCodec(flate.NoCompression), ocf.MustZstdCodec(nil, nil)} {
		data := write(t, 20, ocf.WithBlockCount(7), ocf.WithCodec(codec))
		for at := range data {
			changed := slices.Clone(data)
			changed[at] ^= 0x81
			if rows, _, err := read(t, changed, 20, 21); err == nil && rows != 20 {
				t.Errorf("%s, byte %d: %d rows", codec.Name(), at, rows)
			}
		}
	}
}

func TestAFalseLengthAllocatesLittle(t *testing.T) {
	long := func(value int64) string { return string(binary.AppendVarint(nil, value)) }
	sized := func(text string) string { return long(int64(len(text))) + text }
	marker, huge := strings.Repeat("m", 16), long(1<<30)
	header := func(codec string) string {
		return "Obj\x01" + long(2) + sized("avro.schema") + sized(schema) + sized("avro.codec") + sized(codec) + long(0) + marker
	}
	block := func(data string) string { return long(1) + sized(data) + marker }
	for what, data := range map[string]string{
		"metadata": "Obj\x01" + huge + huge,
		"block":    header("null") + long(1) + huge,
		"array":    header("null") + block(long(0)+long(1)+huge),
		"string":   header("null") + block(long(0)+long(1)+long(1)+huge),
		"snappy":   header("snappy") + block(string(binary.AppendUvarint(nil, 200<<20))+"\x00acrc!"),
		"zstd":     header("zstandard") + block("\x28\xb5\x2f\xfd\xa0\x00\x00\x00\x40\x01\x00\x00"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		wantDamage(t, what, []byte(data), 1)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 4<<20 {
			t.Errorf("%s: allocated %d bytes", what, after.TotalAlloc-before.TotalAlloc)
		}
	}
	if _, _, err := read(t, []byte(header("lzo")), 1, 1); err == nil || !strings.Contains(err.Error(), `codec is not supported: "lzo"`) {
		t.Errorf("got the error %v", err)
	}
}

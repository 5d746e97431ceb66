package datafile_test

import (
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/s3test"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/datafile"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

const largeRows, largeColumns, pageRows = 1_000_000, 3, 20_000

// largeFile writes pages of the usual number of rows. Each value is its row times its column's number.
func largeFile(t *testing.T) datafile.Request {
	t.Helper()
	fields := fieldsOf(t, "a", "BIGINT", "b", "BIGINT", "c", "BIGINT")
	columns := make([]arrow.Array, largeColumns)
	for i := range columns {
		values := make([]int64, largeRows)
		for row := range values {
			values[row] = int64(row * (i + 1))
		}
		columns[i] = column.New(arrow.PrimitiveTypes.Int64, largeRows, column.Validity{}, nil, arrow.GetBytes(values))
	}
	schema, path := arrow.NewSchema(fields.Arrow(), nil), filepath.Join(t.TempDir(), "large.parquet")
	file, err := os.Create(path)
	must(t, err)
	writer, err := pqarrow.NewFileWriter(schema, file, parquet.NewWriterProperties(parquet.WithDictionaryDefault(false),
		parquet.WithBatchSize(1000), parquet.WithDataPageSize(8*pageRows), parquet.WithPageIndexEnabled(true)), pqarrow.DefaultWriterProps())
	must(t, err)
	must(t, writer.Write(array.NewRecordBatch(schema, columns, largeRows)))
	must(t, writer.Close())
	return foreignRequest(t, path, fields)
}

// together is a fault that answers no request until there are that many.
func together(t *testing.T, requests int) s3test.Fault {
	var mu sync.Mutex
	all := make(chan struct{})
	return func(w http.ResponseWriter, r *http.Request, forward func() s3test.Answer) {
		mu.Lock()
		if requests--; requests == 0 {
			close(all)
		}
		mu.Unlock()
		select {
		case <-all:
		case <-time.After(20 * time.Second):
			t.Error("a request waited for the answer to another")
		}
		s3test.Healthy(w, r, forward)
	}
}

func TestRemoteReadsSuitTheirPurpose(t *testing.T) {
	bucket, local := s3test.New(t), largeFile(t)
	url, proxy := bucket.Upload("files", os.DirFS(filepath.Dir(local.Path.String()))), bucket.Proxy()
	root, err := storage.Parse(url)
	must(t, err)
	defer root.CloseStore()

	// measure reads up to a number of rows, and returns what the server saw.
	measure := func(mostRows int, isEager bool, keys ...int64) (rows, requests int, bytes int64) {
		req := local
		req.Path, req.Meter, req.IsEager, req.AheadBytes = root.Join("large.parquet"), new(connector.Meter), isEager, 16<<20
		list, unseen := connector.In{Input: connector.Column{Type: arrow.PrimitiveTypes.Int64}}, map[int64]bool{}
		for _, key := range keys {
			list.Values, unseen[key] = append(list.Values, connector.Literal{Type: arrow.PrimitiveTypes.Int64, Value: key}), true
		}
		if len(keys) > 0 {
			compiled, err := filter.Compile(list)
			must(t, err)
			req.Filters = []*filter.Filter{compiled}
		}
		must(t, read(t, req, min(mostRows, 8192), func(batch datafile.Batch) bool {
			for i, values := range batch.Columns {
				for row, value := range column.Values[int64](values) {
					if value != (batch.First+int64(row))*int64(i+1) {
						t.Fatalf("row %d of column %d is %d", batch.First+int64(row), i, value)
					}
				}
			}
			for key := range unseen {
				unseen[key] = unseen[key] && (key < batch.First || key >= batch.First+int64(batch.Rows))
			}
			rows += batch.Rows
			return rows < mostRows
		}))
		for key, isUnseen := range unseen {
			if isUnseen {
				t.Errorf("the key %d was skipped", key)
			}
		}
		for _, request := range proxy.Requests() {
			requests, bytes = requests+1, bytes+request.Bytes
		}
		if requests != int(req.Meter.Requests.Load()) || bytes != req.Meter.Bytes.Load() {
			t.Errorf("the meter is not at %d requests and %d bytes", requests, bytes)
		}
		proxy.Inject(s3test.Healthy)
		return rows, requests, bytes
	}
	const pageOfEach = 8 * pageRows * largeColumns

	// The first rows take two round trips: one for the footer, and one for a page of each column.
	proxy.Inject(s3test.Healthy, together(t, largeColumns))
	if _, requests, bytes := measure(10, false); requests != 1+largeColumns || bytes > pageOfEach*12/10 {
		t.Errorf("the first rows took %d requests and %d bytes", requests, bytes)
	}
	for _, isEager := range []bool{false, true} {
		if rows, requests, bytes := measure(largeRows, isEager); rows != largeRows || requests > 8*largeColumns || bytes > local.Size*101/100 {
			t.Errorf("%d rows took %d requests and %d bytes of %d", rows, requests, bytes, local.Size)
		}
	}
	if _, requests, bytes := measure(largeRows, true, 654_321); requests != 1+largeColumns || bytes > pageOfEach*14/10 {
		t.Errorf("one key took %d requests and %d bytes", requests, bytes)
	}
	random := rand.New(rand.NewPCG(1, 0))
	keys := make([]int64, 15)
	for i := range keys {
		keys[i] = random.Int64N(largeRows)
	}
	if _, requests, bytes := measure(largeRows, false, keys...); requests > 1+len(keys)*largeColumns || bytes > int64(len(keys)+1)*pageOfEach {
		t.Errorf("%d keys took %d requests and %d bytes", len(keys), requests, bytes)
	}
}

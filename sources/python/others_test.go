package python_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/python"
)

// useOthersSources makes the package pyspark-data-sources importable.
func useOthersSources(t *testing.T) {
	t.Helper()
	folder := scantest.Root(".build", "python-sources")
	if _, err := os.Stat(filepath.Join(folder, "packages")); err != nil {
		scantest.Missing(t, "the folder .build/python-sources")
	}
	t.Setenv("PYTHONPATH", folder)
	t.Setenv("no_proxy", "127.0.0.1")
}

// arrowFiles returns a folder of two Arrow files, with a row in each.
func arrowFiles(t *testing.T) string {
	folder := t.TempDir()
	schema := arrow.NewSchema([]arrow.Field{
		idSchema.Field(0),
		{Name: "tags", Type: arrow.ListOf(arrow.BinaryTypes.String), Nullable: true},
		{Name: "at", Type: arrow.FixedWidthTypes.Timestamp_us, Nullable: true},
	}, nil)
	for i, rows := range []string{`[{"id": 1, "tags": ["a", null], "at": 1}]`, `[{"id": 2}]`} {
		file := must(os.Create(filepath.Join(folder, fmt.Sprint(i, ".arrow"))))(t)
		writer := must(ipc.NewFileWriter(file, ipc.WithSchema(schema)))(t)
		succeed(t, writer.Write(batchOf(t, schema, rows)))
		succeed(t, writer.Close())
		succeed(t, file.Close())
	}
	return folder
}

func TestOtherPeoplesSourcesRunUnchanged(t *testing.T) {
	useOthersSources(t)
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		useEnvironment(t, environment)
		f := fixture{t: t, session: scantest.Begin(t, python.New("pyspark_datasources"))}
		expect(t, []int{len(must(f.session.Catalog(t.Context()))(t).Tables)}, 13)

		files := must(f.open("arrow", map[string]string{"path": arrowFiles(t)}))(t)
		expect(t, scantest.Rows(t, files), `1|["a",null]|1970-01-01T00:00:00.000001Z`, "2|(null)|(null)")

		people := scantest.Rows(t, must(f.open("fake", map[string]string{"numRows": "20"}))(t))
		expect(t, []int{len(people)}, 20)
		person := regexp.MustCompile(`^[^|]+\|\d{4}-\d\d-\d\d\|\d{5}\|[^|]+$`)
		for _, row := range people {
			if !person.MatchString(row) {
				t.Errorf("%q is not a name, a date, a zip code and a state", row)
			}
		}

		_, err := f.open("opensky", nil)
		expectError(t, err, "OpenSkyDataSource has no reader(), only simpleStreamReader()")
		expectError(t, f.send(writeTo("pyspark.datasource.salesforce", idSchema, nil)), "SalesforceDataSource has no writer(), only streamWriter()")
	})
}

// redirected changes nothing of two sources but their addresses, which have no option.
const redirected = `
import pyspark_datasources as theirs
class Todos(theirs.JSONPlaceholderDataSource):
    def reader(self, schema):
        reader = super().reader(schema)
        reader.base_url = self.options["url"]
        return reader
class Events(theirs.MetaCapiDataSource):
    def writer(self, schema, overwrite):
        writer = super().writer(schema, overwrite)
        writer.api_url = self.options["url"]
        return writer
`

func TestOtherPeoplesSourcesReachAServer(t *testing.T) {
	useOthersSources(t)
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		requests := make(chan string, 8)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			requests <- fmt.Sprintf("%s %s %s", r.Method, r.URL, body)
			_, _ = io.WriteString(w, `[{"userId": 1, "id": 2, "title": "é", "completed": true}, {"id": 3}]`)
		}))
		defer server.Close()
		f := attach(t, redirected, environment)

		todos := must(f.open("jsonplaceholder", map[string]string{"url": server.URL, "endpoint": "todos"}))(t)
		expect(t, scantest.Rows(t, todos), "1|2|é|true", "(null)|3||false")

		schema := arrow.NewSchema([]arrow.Field{
			{Name: "event_name", Type: arrow.BinaryTypes.String},
			{Name: "event_time", Type: arrow.FixedWidthTypes.Timestamp_s},
			{Name: "custom_data", Type: arrow.StructOf(idSchema.Field(0))},
		}, nil)
		batch := batchOf(t, schema, `[{"event_name": "Buy", "event_time": 1700000000, "custom_data": {"id": 7}}]`)
		req := writeTo("meta_capi", schema, func(yield func(arrow.RecordBatch, error) bool) { yield(batch, nil) })
		req.Options = map[string]string{"url": server.URL, "access_token": "t", "pixel_id": "1"}
		succeed(t, f.send(req))

		if len(requests) != 2 {
			t.Fatalf("the server got %d requests, want 2", len(requests))
		}
		expect(t, []string{<-requests, <-requests}, "GET /todos ", `POST / {"access_token": "t", "data": `+
			`[{"event_name": "Buy", "event_time": 1700000000, "action_source": "website", "custom_data": {"id": 7}}]}`)
	})
}

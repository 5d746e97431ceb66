package python_test

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

func TestVariantsShapesAndUserDefinedTypes(t *testing.T) {
	const script = `
from pyspark.sql.types import UserDefinedType
from pyspark.sql.pandas.types import to_arrow_schema
class Complex(UserDefinedType):
    @classmethod
    def sqlType(cls): return ArrayType(DoubleType())
    def serialize(self, z): return [z.real, z.imag]
SCHEMA = (StructType().add("v", VariantType()).add("z", Complex())
    .add("s", StructType().add("vs", ArrayType(VariantType()))).add("g", GeometryType(4326)))
class Reader(DataSourceReader):
    def pushFilters(self, filters): return []
    def read(self, partition):
        v = VariantVal.parseJson('{"a": [1, 2.5, "é", null]}')
        one = VariantVal.parseJson("1")
        if self.options["kind"] == "rows":
            yield Row(z=1 + 2j, v=v, s={"vs": [one, None]}, g=Geometry.fromWKB(b"a", 4326))
            yield None, None, None, None
        elif self.options["kind"] == "batches":
            row = dict(v=vars(v), z=[1, 2], s={"vs": [vars(one), None]}, g=dict(srid=4326, wkb=b"a"))
            yield pa.RecordBatch.from_pylist([row, row, {}], to_arrow_schema(SCHEMA)).slice(1)
        else:
            yield eval(self.options["kind"]), None, None, None
`
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		f := attach(t, script, environment)
		for _, kind := range []string{"rows", "batches"} {
			scan := must(f.open("t", map[string]string{"kind": kind}))(t)
			expect(t, scantest.Rows(t, scan),
				`{"a":[1,2.5,"é",null]}|[1,2]|{"vs":["1",null]}|{"srid":4326,"wkb":"YQ=="}`, "(null)|(null)|(null)|(null)")
			expect(t, []arrow.Type{scantest.Column(scan, "v").Type.ID()}, arrow.STRING)
			verdicts := must(pushFilters(t, scan, compare(scantest.Column(scan, "v"), connector.Equal, text("1"))))(t).Verdicts
			expect(t, verdicts, connector.Verdict{Reason: "the reader and the engine would compare the type variant differently"})
		}
		expectError(t, f.failure(map[string]string{"kind": "{}"}), "row 1, column 'v': {} (dict)", "expected a VariantVal")
		expectError(t, f.failure(map[string]string{"kind": "VariantVal(b'', b'')"}), "row 1, column 'v'", "not a variant")
	})
}

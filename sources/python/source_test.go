package python_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/python"
)

func TestCatalogListsEachClass(t *testing.T) {
	f := attach(t, `
class Other(DataSource): pass
class Stream(DataSource):
    def streamReader(self, schema): pass
class Twin(DataSource):
    name = classmethod(lambda cls: "Other")
`)
	catalog := must(f.session.Catalog(t.Context()))(t)
	expect(t, []string{catalog.DefaultSchema, fmt.Sprint(catalog.Tables)}, "main", "[main.Other main.Stream main.t]")

	for _, name := range []connector.TableName{{Name: "T"}, {Schema: "other", Name: "t"}} {
		if _, err := f.session.Table(t.Context(), connector.TableRequest{Table: name}); !errors.Is(err, connector.ErrNoTable) {
			t.Errorf("%s: got %v, want ErrNoTable", name, err)
		}
	}
	_, err := f.open("Stream", nil)
	expectError(t, err, "Stream has no reader()", "not streams")
	_, err = f.open("Other", nil)
	expectError(t, err, "Other and Twin have the same name()")
}

func TestOptionsIgnoreCaseAndStayOutOfExplain(t *testing.T) {
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		f := attach(t, reads("v string", `yield (self.options["TOKEN"],)
yield (",".join(self.options),)`), environment)
		scan := must(f.open("t", map[string]string{"Token": "'$(é)\n"}))(t)
		expect(t, scantest.Rows(t, scan), "'$(é)\n", "token")
		expect(t, scan.Describe().Details, connector.Detail{Name: "Python", Value: "Table in source.py"})
	})
}

func TestEveryType(t *testing.T) {
	const script = `
SCHEMA = """b boolean, i1 tinyint, i2 smallint, i4 int NOT NULL, i8 bigint, f float, d double,
    n decimal(5,2), s string, x binary, day date, t time, ts timestamp, ntz timestamp_ntz,
    span interval day to second, a array<int>, m map<string,int>, st struct<p:int,q:string>, v void"""
class Reader(DataSourceReader):
    def read(self, partition):
        noon = datetime(2024, 2, 29, 12, 0, 0, 1)
        yield (True, 1, 2, 3, 2**62, 0.5, 1, Decimal("1.005"), "é", b"a", noon.date(), noon.time(),
            noon.replace(tzinfo=timezone(timedelta(hours=2))), noon, timedelta(seconds=1),
            [1, None], {"k": 1}, {"q": "z"}, None)
        yield [None] * 3 + [0] + [None] * 15
`
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		scan := attach(t, script, environment).scan()
		var types []string
		for _, field := range scan.Schema().Fields() {
			types = append(types, field.Type.String())
		}
		expect(t, types, "bool", "int8", "int16", "int32", "int64", "float32", "float64", "decimal(5, 2)",
			"utf8", "binary", "date32", "time64[us]", "timestamp[us, tz=UTC]", "timestamp[us]", "duration[us]",
			"list<item: int32, nullable>", "map<utf8, int32, items_nullable>", "struct<p: int32 nullable, q: utf8 nullable>", "null")
		expect(t, scantest.Rows(t, scan),
			`true|1|2|3|4611686018427387904|0.5|1|1|é|YQ==|2024-02-29|12:00:00.000001|2024-02-29T10:00:00.000001Z|`+
				`2024-02-29T12:00:00.000001|1000000us|[1,null]|[{"key":"k","value":1}]|{"p":null,"q":"z"}|(null)`,
			"(null)|(null)|(null)|0"+strings.Repeat("|(null)", 15))
	})
}

func TestSourcesRunUnchanged(t *testing.T) {
	tests := []struct {
		name, script string
		want         []string
	}{
		{"no rows", reads("a int", "return iter([])"), nil},
		{"rows of each kind", reads("a int, b string", `yield (1, "x")
yield [2, "y"]
yield Row(b="z", a=3)
yield Row("b", "a")("w", 4)`), []string{"1|x", "2|y", "3|z", "4|w"}},
		{"batches by name", reads("a bigint, b string", `yield pa.record_batch({"b": ["x"], "a": [1]})
yield pa.record_batch({"a": [0, 2, 0], "b": pa.array(["", "y", ""], pa.large_string())}).slice(1, 1)`),
			[]string{"1|x", "2|y"}},
		{"StructType and Arrow helpers", `
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
SCHEMA = from_arrow_schema(pa.schema([("a", pa.list_(pa.string()))])).add("b", "long")
class Reader(DataSourceReader):
    def read(self, partition):
        yield pa.record_batch([[["x"]], [1]], schema=to_arrow_schema(SCHEMA))`, []string{`["x"]|1`}},
		{"the classes of scant", `
import scant, scant.types
assert scant.DataSource is DataSource and scant.In is In and scant.types.LongType is LongType
` + reads("a int", "yield scant.Row(a=1)"), []string{"1"}},
		{"no partitions is one", reads("a string", "yield (repr(partition),)") + "    def partitions(self): return []",
			[]string{"InputPartition(value=None)"}},
		{"task context", `
from pyspark import TaskContext
class Reader(DataSourceReader):
    def partitions(self):
        assert TaskContext.get() is None
        self.planned = True
        return [InputPartition(10), InputPartition(20)]
    def read(self, partition):
        assert not hasattr(self, "planned")
        yield (partition.value + TaskContext.get().partitionId(),)`, []string{"10", "21"}},
		{"prints", `print("loading")` + "\n" + reads("a int", `print("from Python")
os.write(1, b"from C\n")
os.system("echo from a child")
yield (len(sys.stdin.read()),)`), []string{"0"}},
	}
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				expect(t, scantest.Rows(t, attach(t, test.script, environment).scan()), test.want...)
			})
		}
	})
}

func TestLocalClassesAndLambdasReachOtherWorkers(t *testing.T) {
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		f := attach(t, `
from dataclasses import dataclass
def Reader():
    factor = 7
    @dataclass
    class Part(InputPartition):
        n: int
    class Local(DataSourceReader):
        def __init__(self):
            super().__init__()
            self.scale = lambda n: n * factor
        def partitions(self): return [Part(1), Part(2)]
        def read(self, partition):
            assert isinstance(partition, Part)
            note(os.getpid())
            yield (self.scale(partition.n),)
    return Local()
`, environment)
		partitions := must(f.scan().Partitions(t.Context()))(t)
		first, second := pull(t, partitions[0]), pull(t, partitions[1])
		expect(t, []string{first(), second()}, "7", "14")
		if pids := f.notes(); pids[0] == pids[1] {
			t.Error("both reads ran in one process")
		}
	})
}

func TestFileAndModuleNames(t *testing.T) {
	useEnvironment(t, "venv")
	folder := t.TempDir()
	t.Chdir(folder)
	writeFile(t, folder, "neighbour.py", "VALUE = 5")
	script := prelude + "import json, neighbour\n" + reads("a string", "yield (json.dumps(neighbour.VALUE),)")
	for target, file := range map[string]string{
		"module": "module.py", "json.py": "json.py", "-c it's $HOME.py": "-c it's $HOME.py", "./script": "script",
	} {
		writeFile(t, folder, file, script)
		f := fixture{t: t, session: scantest.Begin(t, python.New(target))}
		expect(t, scantest.Rows(t, f.scan()), "5")
	}
}

func TestWhatIsMissingSaysWhatToDo(t *testing.T) {
	useEnvironment(t, "venv")
	folder := t.TempDir()
	good := writeFile(t, folder, "good.py", prelude)
	// -S leaves out the environment's packages.
	bare := writeFile(t, folder, "bare", "#!/bin/sh\nexec \"$REAL_PYTHON\" -I -S \"$@\"\n")
	t.Setenv("REAL_PYTHON", scantest.Root(".build", "venv", "bin", "python"))

	for _, test := range []struct{ name, interpreter, target, want string }{
		{"file", "", filepath.Join(folder, "absent.py"), "there is no Python file " + folder},
		{"module", "", "absent.source", "there is no Python module absent.source: install it"},
		{"name", "", "", "neither a module's name nor a file"},
		{"class", "", writeFile(t, folder, "empty.py", ""), "define a subclass of DataSource"},
		{"dependency", "", writeFile(t, folder, "needy.py", "import absent"), "-m pip install"},
		{"syntax", "", writeFile(t, folder, "typo.py", "def f(:"), `typo.py", line 1`},
		{"interpreter", filepath.Join(folder, "absent"), good, "set SCANT_PYTHON"},
		{"pyarrow", bare, good, "-m pip install pyarrow"},
		{"not Python", "false", good, "false) ended unexpectedly (exit status 1)"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.interpreter != "" {
				t.Setenv("SCANT_PYTHON", test.interpreter)
			}
			// Begin succeeds, as nothing has started yet.
			_, err := scantest.Begin(t, python.New(test.target)).Catalog(t.Context())
			expectError(t, err, test.want)
		})
	}
}

func TestTheManualsExample(t *testing.T) {
	useEnvironment(t, "venv")
	script := pythonBlocks(t, "python.md")[0]
	f := fixture{t: t, session: scantest.Begin(t, python.New(writeFile(t, t.TempDir(), "squares.py", script)))}
	scan := must(f.open("squares", map[string]string{"rows": "100"}))(t)
	expect(t, scantest.Rows(t, must(pushLimit(t, scan, 3))(t).Scan), "0|0", "1|1", "2|4")
}

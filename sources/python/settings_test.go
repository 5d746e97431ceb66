package python_test

import (
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

// with begins another query on the same source, with a setting changed.
func (f fixture) with(name, value string) fixture {
	f.session = scantest.BeginWith(f.t, f.source, map[string]string{name: value})
	return f
}

func TestSettingsSayWhatTheyTake(t *testing.T) {
	bad := map[string][]string{
		"python.filter_pushdown": {"", "maybe"},
		"python.limit_pushdown":  {"2"},
		"python.workers":         {"-1", "1.5", "100000"},
		"python.timeout":         {"30", "-1s", "soon"},
	}
	settings := attach(t, "").source.Settings()
	expect(t, []int{len(settings)}, len(bad))
	for _, setting := range settings {
		succeed(t, setting.Check(setting.Default))
		for _, value := range bad[setting.Name] {
			expectError(t, setting.Check(value), "it takes")
		}
	}
}

func TestMethodWhoseSettingIsOffFailsEveryRead(t *testing.T) {
	const disabled = "[DATA_SOURCE_PUSHDOWN_DISABLED] "
	plain := reads("id int", "yield (1,)")
	const limitOnly, filtersOnly = "    def pushLimit(self, limit): return True", "    def pushFilters(self, filters): return filters"
	for _, test := range []struct{ name, script, off, want string }{
		{"limit alone", plain + limitOnly, "python.limit_pushdown", "Reader implements pushLimit()"},
		{"limit, with filters on", noting, "python.limit_pushdown", "Noting implements pushLimit()"},
		{"top-N", plain + "    def pushTopN(self, orders, limit): return True", "python.limit_pushdown", "Reader implements pushTopN()"},
		{"filters", noting, "python.filter_pushdown", "Noting implements pushFilters()"},
		{"limit that is not implemented", plain + filtersOnly, "python.limit_pushdown", ""},
		{"filters that are not implemented", plain + limitOnly, "python.filter_pushdown", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			withAndWithoutPySpark(t, func(t *testing.T, environment string) {
				f := attach(t, test.script, environment).with(test.off, "false")
				scan := f.scan()
				_, filterErr := pushFilters(t, scan, idEquals(scan, 1))
				_, limitErr := pushLimit(t, scan, 1)
				for _, err := range []error{filterErr, limitErr, f.failure(nil)} {
					if test.want == "" {
						succeed(t, err)
					} else {
						expectError(t, err, disabled+test.want, test.off)
					}
				}
				expect(t, f.notes())
			})
		})
	}
}

func TestWorkersSetsParallelismAndKeepsThemWarm(t *testing.T) {
	f := attach(t, reads("pid int", "yield (os.getpid(),)"))
	expect(t, []int{f.scan().Describe().Parallelism}, 0)

	scan := f.with("python.workers", "7").scan()
	expect(t, []int{scan.Describe().Parallelism}, 7)
	partition := must(scan.Partitions(t.Context()))(t)[0]
	var rounds [2][]string
	for i := range rounds {
		t.Run("paused", func(t *testing.T) {
			for range 7 {
				rounds[i] = append(rounds[i], pull(t, partition)())
			}
		})
		slices.Sort(rounds[i])
	}
	expect(t, rounds[1], rounds[0]...)
}

// impatient gives a warm worker a short time-out, which starting one might exceed.
func (f fixture) impatient() fixture {
	must(f.session.Catalog(f.t.Context()))(f.t)
	return f.with("python.timeout", "1s")
}

func TestSilentWorkerFailsItsQueryAlone(t *testing.T) {
	const hang = "note(os.getpid()); sum(range(10**18))"
	read := func(f fixture) error { return f.failure(nil) }
	write := func(f fixture) error { return f.write(ids(t, 3, nil)) }
	for _, test := range []struct {
		name, script string
		run          func(fixture) error
	}{
		{"planning", reads("id int", "pass") + "    def partitions(self): " + hang, read},
		{"reading", reads("id int", "yield (1,)\n"+hang), read},
		{"writing", writes("next(rows); " + hang), write},
		{"committing", sink + "class Writer(Noting):\n    def commit(self, messages): " + hang, write},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := attach(t, test.script)
			expectError(t, test.run(f.impatient()), "silent for 1s", "python.timeout")
			expect(t, []bool{isRunning(t, f.notes()[0])}, false)
			must(f.session.Catalog(t.Context()))(t)
		})
	}
}

// outwait returns once a worker of another source has run out of the time that impatient gives.
func outwait(t *testing.T) {
	clock := attach(t, reads("id int", "time.sleep(3600)")).impatient()
	expectError(t, clock.failure(nil), "silent")
}

func TestWaitingForTheEngineIsNotSilence(t *testing.T) {
	f := attach(t, reads("id bigint", `for i in range(3): yield pa.record_batch([pa.repeat(i, 1)], ["id"])`)+sink).impatient()
	next := pull(t, must(f.scan().Partitions(t.Context()))(t)[0])
	expect(t, []string{next()}, "0")
	outwait(t)
	expect(t, []string{next(), next()}, "1", "2")

	f = attach(t, sink).impatient()
	succeed(t, f.write(func(yield func(arrow.RecordBatch, error) bool) {
		ids(t, 1, nil)(yield)
		outwait(t)
		ids(t, 1, nil)(yield)
	}))
	expect(t, f.notes(), "commit [Wrote(rows=2)]")
}

func TestZeroIsNoTimeout(t *testing.T) {
	f := attach(t, reads("id int", "yield (1,)")).with("python.timeout", "0")
	expect(t, scantest.Rows(t, f.scan()), "1")
}

func TestBeginChecksSettings(t *testing.T) {
	_, err := attach(t, "").source.Begin(t.Context(), connector.Query{Settings: map[string]string{"python.workers": "many"}})
	expectError(t, err, "python.workers: it takes")
}

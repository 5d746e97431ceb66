package paimon_test

import (
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/javatest"
	"github.com/scant-sql/scant/internal/scantest"
)

// BenchmarkMerge times whole reads, from the first look at the folder, of the tables that bench/ writes.
func BenchmarkMerge(b *testing.B) {
	for _, records := range []int64{2_000_000, 20_000_000} {
		size := strconv.FormatInt(records, 10)
		run := func(name string, push func(connector.Scan) connector.Scan) {
			b.Run(size+"/"+name, func(b *testing.B) { benchmarkRead(b, size, push) })
		}
		run("full", func(scan connector.Scan) connector.Scan { return scan })
		run("count", func(scan connector.Scan) connector.Scan { return project(b, scan) })
		run("limit10", func(scan connector.Scan) connector.Scan { return limit(b, scan, 10) })
		run("one-key", func(scan connector.Scan) connector.Scan {
			return where(b, scan, compare(scan, "id", connector.Equal, records/2))
		})
		run("10000-keys", func(scan connector.Scan) connector.Scan {
			return where(b, scan, among(scan, "id", 0, records/10_000, 10_000))
		})
	}
}

// among is an IN list of count integers that rise by step.
func among(scan connector.Scan, name string, first, step, count int64) connector.Expr {
	column := scantest.Column(scan, name)
	list := connector.In{Input: column}
	for i := range count {
		list.Values = append(list.Values, connector.Literal{Type: column.Type, Value: first + i*step})
	}
	return list
}

func benchmarkRead(b *testing.B, size string, push func(connector.Scan) connector.Scan) {
	dir := scantest.Root(".build", "bench", "paimon-"+size, "events")
	if _, err := os.Stat(dir); err != nil {
		b.Skipf("write the table first: scripts/paimon-writer.sh BenchTable %s %s", dir, size)
	}
	var rows int64
	var meter connector.Meter
	before := cpuTime(b)
	for b.Loop() {
		eachBatch(b, push(open(b, dir)), &meter, func(batch arrow.RecordBatch) bool {
			rows += batch.NumRows()
			return true
		})
	}
	reportCPU(b, before)
	b.ReportMetric(float64(rows)/float64(b.N), "rows/op")
	b.ReportMetric(float64(meter.Bytes.Load())/float64(b.N), "bytes-read/op")
}

func reportCPU(b *testing.B, before time.Duration) {
	b.ReportMetric((cpuTime(b)-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkPlan times planning as a table's files grow tenfold. Each file is a partition, and so a split.
func BenchmarkPlan(b *testing.B) {
	for _, files := range []string{"10000", "100000"} {
		run := func(name string, use func(*testing.B, connector.Scan)) {
			b.Run(files+"/"+name, func(b *testing.B) {
				dir := javatest.Tables(b, "ManyEntries", files, "1")
				before := cpuTime(b)
				for b.Loop() {
					use(b, open(b, dir))
				}
				reportCPU(b, before)
			})
		}
		run("all", func(b *testing.B, scan connector.Scan) {
			_, err := scan.Partitions(b.Context())
			check(b, err)
		})
		// The first partition has the only real file, and a manifest to itself.
		run("limit10", func(b *testing.B, scan connector.Scan) { scantest.Rows(b, limit(b, scan, 10)) })
		run("one-partition", func(b *testing.B, scan connector.Scan) {
			_, err := where(b, scan, compare(scan, "c0", connector.Equal, int64(5000))).Partitions(b.Context())
			check(b, err)
		})
	}
}

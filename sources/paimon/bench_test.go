package paimon_test

import (
	"os"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

// BenchmarkMerge times whole reads, from the first look at the folder.
func BenchmarkMerge(b *testing.B) {
	dir := scantest.Root(".build", "bench", "paimon-5000000", "events")
	if _, err := os.Stat(dir); err != nil {
		b.Skipf("write the table first: scripts/paimon-writer.sh bench %s 5000000", dir)
	}
	run := func(name string, push func(connector.Scan) connector.Scan) {
		b.Run(name, func(b *testing.B) {
			var rows int64
			var meter connector.Meter
			for b.Loop() {
				eachBatch(b, push(open(b, dir)), &meter, func(batch arrow.RecordBatch) bool {
					rows += batch.NumRows()
					return true
				})
			}
			b.ReportMetric(float64(rows)/float64(b.N), "rows/op")
			b.ReportMetric(float64(meter.Bytes.Load())/float64(b.N), "bytes-read/op")
		})
	}
	run("full", func(scan connector.Scan) connector.Scan { return scan })
	run("count", func(scan connector.Scan) connector.Scan { return project(b, scan) })
	run("limit10", func(scan connector.Scan) connector.Scan { return limit(b, scan, 10) })
}

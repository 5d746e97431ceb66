package data

import (
	"fmt"
	"strconv"

	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/internal/sqltext"
)

const (
	// SplitRecords merge to about a million rows.
	SplitRecords = 1_185_000
	// FewRecords is the least that a table can have.
	FewRecords = 100
	// SparkBuckets is how many such splits the table for Spark has.
	SparkBuckets = 8
	// Splits is how many the larger table for planning has.
	Splits = 100_000
)

// MergedParquet returns a folder of plain Parquet files that hold the table's rows.
func (t PaimonTable) MergedParquet(b *rig.Bench) (string, error) {
	return keep(b, t.folder+"/merged", func(path string) error {
		const options = " (FORMAT parquet, COMPRESSION zstd, FILE_SIZE_BYTES '28MB')"
		return b.Query("paimon:"+t.Dir, "COPY src.events TO "+sqltext.QuoteString(path)+options).Run()
	})
}

// ManySplits has Java Paimon write the manifests of a table with a file in each partition, and counts them.
func ManySplits(b *rig.Bench, splits int) (dir string, count int, err error) {
	splits = b.Sized(splits)
	dir, err = keep(b, fmt.Sprint("splits-", splits, "/t"), func(path string) error {
		return b.Command(PaimonScript, "ManyEntries", path, strconv.Itoa(splits), "1").Run()
	})
	return dir, splits + 1, err
}

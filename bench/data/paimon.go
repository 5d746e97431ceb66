package data

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
	"github.com/scant-sql/scant/internal/sqltext"
)

const (
	// PaimonRows is the size of the larger Paimon table.
	PaimonRows = 20_000_000
	// PaimonScript runs the programs that use Java Paimon.
	PaimonScript = "scripts/paimon-writer.sh"
)

// A PaimonTable is one that BenchTable.java wrote: events, with 8 overlapping files in each bucket.
type PaimonTable struct {
	Dir string
	// Rows counts those in its files, some of which are overwritten.
	Rows int
	// Merged are the totals of its rows, First those of the 10 with the lowest keys, and Stored
	// those of its files' records. DuckDB worked them out from the files, with a merge written in SQL.
	Merged, First, Stored Totals

	folder string
}

// Totals are the one row that [PaimonTotals] gives.
type Totals []string

// Count is the one row that count(*) would give.
func (t Totals) Count() []string {
	count, _, _ := strings.Cut(t[0], "|")
	return []string{count}
}

// Paimon has Java Paimon write the table, with one bucket.
func Paimon(b *rig.Bench, rows int) (PaimonTable, error) { return BucketedPaimon(b, rows, 1) }

// BucketedPaimon is Paimon with any number of buckets.
func BucketedPaimon(b *rig.Bench, rows, buckets int) (t PaimonTable, err error) {
	t.Rows = max(FewRecords, b.Sized(rows))
	if t.folder = fmt.Sprint("paimon-", t.Rows); buckets > 1 {
		t.folder += fmt.Sprint("-in-", buckets)
	}
	if t.Dir, err = keep(b, t.folder+"/events", func(path string) error {
		return b.Command(PaimonScript, "BenchTable", path, strconv.Itoa(t.Rows), strconv.Itoa(buckets)).Run()
	}); err != nil {
		return t, fmt.Errorf("write a Paimon table, which needs Java and Maven: %w", err)
	}
	file, err := keep(b, t.folder+"/totals", func(path string) error { return t.writeTotals(b, path) })
	if err != nil {
		return t, err
	}
	text, err := os.ReadFile(file)
	lines := strings.Fields(string(text))
	if err != nil || len(lines) != 3 {
		return t, fmt.Errorf("cannot read %s: delete it", file)
	}
	t.Merged, t.First, t.Stored = lines[0:1], lines[1:2], lines[2:3]
	return t, nil
}

// writeTotals leaves the work to another process, whose memory is then given back.
func (t PaimonTable) writeTotals(b *rig.Bench, path string) error {
	// No record is a delete, and the lowest keys are dense.
	const newest = " QUALIFY row_number() OVER (PARTITION BY id ORDER BY _SEQUENCE_NUMBER DESC) = 1"
	var lines []byte
	for _, query := range []string{"FROM " + t.files() + newest, "FROM " + t.files() + " WHERE id < 100" + newest + " ORDER BY id LIMIT 10", t.Decoding()} {
		csv, err := b.Query("paimon:"+t.Dir, PaimonTotals(query)).Output()
		if err != nil {
			return err
		}
		lines = append(lines, strings.TrimPrefix(string(csv), "totals\n")...)
	}
	return os.WriteFile(path, lines, 0o644)
}

func (t PaimonTable) String() string {
	return score.Count(t.Rows) + " Paimon rows in 8 overlapping files"
}

// Decoding is the SQL for the table's columns in the records of its files, without any merge.
func (t PaimonTable) Decoding() string {
	return "SELECT id, user_id, kind, score, amount, created_at, url, is_mobile FROM " + t.files()
}

func (t PaimonTable) files() string {
	return "read_parquet(" + sqltext.QuoteString(filepath.Join(t.Dir, "bucket-*", "*.parquet")) + ")"
}

// Bytes is the size of all its files.
func (t PaimonTable) Bytes() (total int64, err error) {
	err = fs.WalkDir(os.DirFS(t.Dir), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			total += info.Size()
		}
		return err
	})
	return total, err
}

// PaimonTotals is the SQL for a count and a sum of each column of a query, as the peers compute them.
func PaimonTotals(query string) string {
	return `SELECT concat_ws('|', count(*), sum(id), sum(user_id), sum(length(kind)), sum(floor(score * 1e6)::BIGINT),
		sum((amount * 100)::BIGINT), sum(epoch_us(created_at) & 16777215), sum(length(url)), count_if(is_mobile)) AS totals FROM (` + query + ")"
}

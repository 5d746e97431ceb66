package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	paimonWriter = "scripts/paimon-writer.sh"
	eventColumns = "id, user_id, kind, score, amount, created_at, url, is_mobile"
)

// events is a table that BenchTable.java wrote: one bucket of 8 overlapping files.
type events struct {
	dir string
	// rows counts those in its files, some of which are overwritten.
	rows int
}

// eventsTable has Java Paimon write the table, unless an earlier run left it.
func eventsTable(ctx context.Context, c config, rows int) (events, error) {
	e := events{dir: filepath.Join(c.tables, fmt.Sprintf("paimon-%d", rows), "events"), rows: rows}
	if _, err := os.Stat(e.dir); err == nil {
		return e, nil
	}
	partial := e.dir + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return e, err
	}
	cmd := exec.CommandContext(ctx, paimonWriter, "BenchTable", partial, strconv.Itoa(rows))
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return e, fmt.Errorf("write %s, which needs Java and Maven: %w", e.dir, err)
	}
	return e, os.Rename(partial, e.dir)
}

func (e events) String() string { return fmt.Sprintf("%d Paimon rows in 8 overlapping files", e.rows) }

// files is the SQL for the records of the data files, without any merge.
func (e events) files() string {
	return "read_parquet('" + strings.ReplaceAll(filepath.Join(e.dir, "bucket-0", "*.parquet"), "'", "''") + "')"
}

// mergedInSQL is the table as DuckDB alone makes it from the files. No record is a delete.
func (e events) mergedInSQL() string {
	return "FROM " + e.files() + " QUALIFY row_number() OVER (PARTITION BY id ORDER BY _SEQUENCE_NUMBER DESC) = 1"
}

func (e events) bytes() (total int64, err error) {
	err = fs.WalkDir(os.DirFS(e.dir), ".", func(_ string, entry fs.DirEntry, err error) error {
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

// eventTotals is the SQL for a count and a sum of each column, as the peers compute them.
func eventTotals(query string) string {
	return `SELECT concat_ws('|', count(*), sum(id), sum(user_id), sum(length(kind)), sum(floor(score * 1e6)::BIGINT),
		sum((amount * 100)::BIGINT), sum(epoch_us(created_at) & 16777215), sum(length(url)), count_if(is_mobile)) FROM (` + query + ")"
}

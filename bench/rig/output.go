package rig

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os/exec"
	"strings"
	"time"

	"github.com/scant-sql/scant/bench/race"
)

// A Digest stands for all that was written to it, and is cheap enough to take while timing.
type Digest struct {
	Lines int
	Sum   uint32
}

func (d *Digest) Write(data []byte) (int, error) {
	d.Lines += bytes.Count(data, []byte("\n"))
	d.Sum = crc32.Update(d.Sum, crc32.IEEETable, data)
	return len(data), nil
}

// Printing times a process to its end. What it prints must have the digest, or
// only as many lines if that has no sum.
func Printing(want Digest) func(*exec.Cmd) (time.Duration, error) {
	return func(cmd *exec.Cmd) (time.Duration, error) {
		var got Digest
		cmd.Stdout = &got
		elapsed, err := race.Timed(cmd.Run)()
		if err == nil && (got.Lines != want.Lines || want.Sum != 0 && got.Sum != want.Sum) {
			err = fmt.Errorf("%w: the output has %+v, and must have %+v", race.ErrWrong, got, want)
		}
		return elapsed, err
	}
}

// Finishing times a process to its end, and drops what it prints.
func Finishing(cmd *exec.Cmd) (time.Duration, error) { return race.Timed(cmd.Run)() }

// Answering times a [Bench.Query] to its end. It must print these rows, none of whose values holds a comma.
func Answering(want []string) func(*exec.Cmd) (time.Duration, error) {
	return func(cmd *exec.Cmd) (time.Duration, error) {
		return race.Answering(want, func(string) ([]string, error) {
			csv, err := cmd.Output()
			return strings.Split(strings.ReplaceAll(strings.TrimSpace(string(csv)), ",", "|"), "\n")[1:], err
		}, "")()
	}
}

// CSV returns the digest of PostgreSQL's own CSV of a table.
func (d *Database) CSV(table string) (digest Digest, err error) {
	// Otherwise a scan may start where the last one stopped.
	if err := d.Exec("SET synchronize_seqscans = off"); err != nil {
		return digest, err
	}
	_, err = d.Conn.CopyTo(d.bench.Ctx, &digest, "COPY "+table+" TO STDOUT (FORMAT csv, HEADER)")
	return digest, err
}

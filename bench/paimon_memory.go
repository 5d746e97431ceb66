package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// paimonMemory opens no engine of its own, which would count towards its child's peak.
func paimonMemory(ctx context.Context, c config) ([]outcome, error) {
	table, err := eventsTable(ctx, c, c.sized(c.paimonRows))
	if err != nil {
		return nil, err
	}
	query := func(sql string, output io.Writer) (*os.ProcessState, error) {
		cmd := exec.CommandContext(ctx, c.scant, "query", "--attach", "src=paimon:"+table.dir, "--format", "csv", sql)
		cmd.Stdout, cmd.Stderr = output, os.Stderr
		err := cmd.Run()
		return cmd.ProcessState, err
	}
	var keys strings.Builder
	if _, err := query("SELECT count(DISTINCT id) AS n FROM "+table.files(), &keys); err != nil {
		return nil, err
	}
	var lines lineCounter
	process, err := query(allEvents, &lines)
	if err != nil {
		return nil, err
	}
	rows := strconv.Itoa(int(lines) - 1)
	if keys.String() != "n\n"+rows+"\n" {
		return nil, fmt.Errorf("the merge gave %s rows, but the count of the files' keys is %q", rows, keys.String())
	}
	megabytes := peakMegabytes(process)
	return []outcome{{
		measure: fmt.Sprintf("Peak memory, the full merge of %s to a pipe as CSV", table),
		scant:   fmt.Sprintf("%.0f MB", megabytes), peer: "none",
		result: fmt.Sprintf("%.0f MB", megabytes), target: "under 500 MB", met: megabytes < 500,
	}}, nil
}

type lineCounter int

func (n *lineCounter) Write(data []byte) (int, error) {
	*n += lineCounter(bytes.Count(data, []byte("\n")))
	return len(data), nil
}

func peakMegabytes(process *os.ProcessState) float64 {
	megabytes := float64(process.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
	if runtime.GOOS == "linux" {
		megabytes *= 1024 // Linux counts in KiB.
	}
	return megabytes
}

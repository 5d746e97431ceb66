package rig

import (
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/score"
)

// Query is the command that has Scant write a query's rows as CSV, with a source attached as src.
func (b *Bench) Query(source, sql string) *exec.Cmd {
	return b.Command(b.Scant, "query", "--attach", "src="+source, "--format", "csv", sql)
}

// Process is the contender that is a new process in each run. Run must wait for its end.
// Its memory is that of the largest of the process and its children.
func Process(name string, role score.Role, command func() *exec.Cmd, run func(*exec.Cmd) (time.Duration, error)) race.Contender {
	var cmd *exec.Cmd
	memory := func(entry *score.Entry, run func() error) error {
		debug.FreeOSMemory()
		resetPeak(os.Getpid())
		if err := run(); err != nil {
			return err
		}
		peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
		if runtime.GOOS == "linux" {
			peak *= 1024
		}
		// A child's peak starts from its parent's size, so a lower one cannot be known.
		if peak > 1024*procNumber("/proc/self/status", "VmHWM") {
			entry.PeakBytes = max(entry.PeakBytes, peak)
		}
		return nil
	}
	return race.Contender{Name: name, Role: role, Probes: []race.Probe{memory}, Run: func() (time.Duration, error) {
		cmd = command()
		return run(cmd)
	}}
}

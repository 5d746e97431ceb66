package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scant-sql/scant/bench/score"
)

// A Tree is a process and those below it. Its probes read Linux's /proc, and note nothing elsewhere.
type Tree struct {
	Root int
	// but are left out, with all below them.
	but *[]int
}

// Self returns this process and Scant's workers.
func (b *Bench) Self() Tree { return Tree{os.Getpid(), &b.others} }

// Memory is the probe of the sum of the processes' peak resident sizes.
func (t Tree) Memory(entry *score.Entry, run func() error) error {
	for _, pid := range t.processes() {
		resetPeak(pid)
	}
	err := run()
	entry.PeakBytes = max(entry.PeakBytes, t.Peak())
	return err
}

// Peak is the sum of the processes' peak resident sizes so far.
func (t Tree) Peak() int64 { return 1024 * t.sum("status", "VmHWM") }

// Reads is the probe of the bytes that the processes read. It does not see files that are mapped into memory.
func (t Tree) Reads(entry *score.Entry, run func() error) error {
	before := t.sum("io", "rchar")
	err := run()
	entry.Source.Bytes = t.sum("io", "rchar") - before
	return err
}

// Settle is the probe that waits a moment after a run for the processes to fall idle,
// so that a JVM's compiler and collector weigh less on the next contender.
func (t Tree) Settle(_ *score.Entry, run func() error) error {
	const step, steps = 50 * time.Millisecond, 10
	err := run()
	for range steps {
		before := t.ticks()
		if time.Sleep(step); t.ticks()-before <= 1 {
			break
		}
	}
	return err
}

func (t Tree) processes() []int {
	pids := []int{t.Root}
	for i := 0; i < len(pids); i++ {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pids[i]))
		for _, list := range lists {
			for _, child := range strings.Fields(readOrEmpty(list)) {
				if pid, _ := strconv.Atoi(child); t.but == nil || !slices.Contains(*t.but, pid) {
					pids = append(pids, pid)
				}
			}
		}
	}
	return pids
}

func (t Tree) sum(file, name string) (sum int64) {
	for _, pid := range t.processes() {
		sum += procNumber(fmt.Sprintf("/proc/%d/%s", pid, file), name)
	}
	return sum
}

// ticks is the processor time so far, in hundredths of a second.
func (t Tree) ticks() (sum int) {
	const user, system = 11, 12 // Their places after the program's name.
	for _, pid := range t.processes() {
		_, stat, _ := strings.Cut(readOrEmpty(fmt.Sprintf("/proc/%d/stat", pid)), ") ")
		if fields := strings.Fields(stat); len(fields) > system {
			for _, field := range fields[user : system+1] {
				ticks, _ := strconv.Atoi(field)
				sum += ticks
			}
		}
	}
	return sum
}

// loopbackBytes counts all that the machine has sent to itself.
func loopbackBytes() (bytes int64) {
	_, _ = fmt.Sscan(procField("/proc/net/dev", "lo"), &bytes)
	return bytes
}

func resetPeak(pid int) { _ = os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0) }

// procField returns the value in a file's line "name: value".
func procField(path, name string) string {
	for line := range strings.Lines(readOrEmpty(path)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func procNumber(path, name string) int64 {
	number, _ := strconv.ParseInt(strings.TrimSuffix(procField(path, name), " kB"), 10, 64)
	return number
}

// readOrEmpty allows for a process that has just ended.
func readOrEmpty(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

package rig

import (
	"cmp"
	"errors"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/scant-sql/scant/bench/score"
)

// Setting describes this machine, and the versions of what is installed.
func (b *Bench) Setting() (score.Setting, error) {
	setting := score.Setting{
		CPU: cmp.Or(procField("/proc/cpuinfo", "model name"), runtime.GOARCH), Cores: runtime.NumCPU(),
		MemoryGB: int(math.Round(float64(procNumber("/proc/meminfo", "MemTotal")) / (1 << 20))),
		System:   runtime.GOOS + "/" + runtime.GOARCH,
	}
	s, engineErr := b.Session(nil)
	d, serverErr := b.Connect(b.Postgres)
	python, pythonErr := b.Command(b.Python, "--version").Output()
	if err := errors.Join(engineErr, serverErr, pythonErr); err != nil {
		return setting, err
	}
	duckDB, err := s.Rows("SELECT ltrim(version(), 'v')")
	if err != nil {
		return setting, err
	}
	server, _, _ := strings.Cut(d.Conn.ParameterStatus("server_version"), " ")
	setting.Versions = append([]string{
		"Go " + strings.TrimPrefix(runtime.Version(), "go"), "DuckDB " + duckDB[0], "PostgreSQL " + server, strings.TrimSpace(string(python)),
	}, b.peerVersions()...)
	return setting, nil
}

// peerVersions reads the lists of NAME==VERSION that scripts/peers-env.sh leaves.
func (b *Bench) peerVersions() []string {
	if b.Peers == "" {
		return nil
	}
	var versions []string
	lists, _ := filepath.Glob(filepath.Join(b.Peers, "*", "packages"))
	for _, list := range lists {
		for _, pinned := range strings.Fields(readOrEmpty(list)) {
			versions = append(versions, strings.Replace(pinned, "==", " ", 1))
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

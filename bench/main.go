// Bench measures Scant against its peers. Run it with `make bench`.
//
// This folder holds the workloads, which workloads.go lists. They are built from:
//
//	score     results as data: figures, targets and verdicts
//	race      taking turns, timing, and comparing answers
//	rig       Scant, PostgreSQL and child processes, with probes of memory and traffic
//	data      the tables
//	peer      the other engines, whose scripts are in python
//	publish   the program that writes docs/performance.md from results.json
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

// workloadTimeout keeps one that hangs from stopping the others.
const workloadTimeout = 30 * time.Minute

func main() {
	log.SetFlags(0)
	b := &rig.Bench{Postgres: os.Getenv("SCANT_TEST_POSTGRES"), Python: cmp.Or(os.Getenv("SCANT_PYTHON"), "python3")}
	flag.StringVar(&b.Scant, "scant", "./scant", "the scant binary")
	flag.StringVar(&b.Bare, "bare", ".build/bin/bare", "the binary of bench/bare")
	flag.StringVar(&b.Tables, "tables", ".build/bench", "the folder in which tables are written and kept")
	flag.StringVar(&b.Peers, "peers", "", "the folder that scripts/peers-env.sh makes; no peers run without it")
	flag.StringVar(&b.Without, "without", "", "leave out the peer of this name, such as Trino")
	flag.BoolVar(&b.Quick, "quick", false, "check the answers on little data")
	names := flag.String("workload", "", "run only these workloads, such as join,keys")
	results := flag.String("results", "", "save each workload's result in this file")
	onlyData := flag.Bool("data", false, "make the tables that are kept, and measure nothing")
	here := flag.String("here", "", "run this workload in this very process")
	profile := flag.String("cpuprofile", "", "write the CPU profile of a workload's process to this file")
	flag.Parse()

	var stop context.CancelFunc
	b.Ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	switch {
	case err != nil:
	case *onlyData:
		err = data.MakeAll(b)
	case *here != "":
		err = profiled(*profile, func() error { return runHere(b, *here, *results) })
	default:
		err = runEach(b.Ctx, *names)
	}
	b.Close()
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// runEach gives each workload a process of its own, so that it starts cold and fails alone.
func runEach(ctx context.Context, names string) error {
	chosen, err := choose(names)
	self, selfErr := os.Executable()
	if err := errors.Join(err, selfErr); err != nil {
		return err
	}
	var failed []string
	begun := time.Now()
	for _, w := range chosen {
		fmt.Printf("## %s\n\n", w.name)
		start := time.Now()
		if err := runApart(ctx, slices.Concat(w.under, []string{self}, os.Args[1:], []string{"-here", w.name})); err != nil {
			failed = append(failed, w.name)
			fmt.Printf("%s FAILED: %v\n", w.name, err)
		}
		fmt.Printf("%s took %s\n\n", w.name, time.Since(start).Round(time.Second/10))
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	fmt.Printf("All took %s\n", time.Since(begun).Round(time.Second))
	if len(failed) > 0 {
		return fmt.Errorf("some workloads failed; run them again with WORKLOAD=%s", strings.Join(failed, ","))
	}
	return nil
}

func runApart(ctx context.Context, command []string) error {
	ctx, cancel := context.WithTimeout(ctx, workloadTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Minute
	return cmd.Run()
}

func profiled(path string, work func() error) error {
	if path == "" {
		return work()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}

// runHere runs a workload, prints its result, and saves it if there is a file for that.
func runHere(b *rig.Bench, name, file string) error {
	chosen, err := choose(name)
	if err != nil {
		return err
	}
	start := time.Now()
	if err := chosen[0].run(b); err != nil {
		return err
	}
	b.Close()
	result := &score.Result{Date: start.UTC().Format(time.DateOnly), Seconds: int(time.Since(start).Seconds()), Measures: b.Measures}
	show(result, b.Quick)
	if file != "" {
		if result.Setting, err = b.Setting(); err != nil {
			return err
		}
		if err := score.Save(file, name, result); err != nil {
			return err
		}
	}
	for _, m := range result.Measures {
		if i := slices.IndexFunc(m.Entries, func(e *score.Entry) bool { return e.Failed }); i >= 0 {
			return fmt.Errorf("%s failed, and is listed as not run", m.Entries[i].Engine)
		}
	}
	return nil
}

func show(result *score.Result, quick bool) {
	fmt.Printf("%s\n\n", score.Table(result.Measures))
	if quick {
		fmt.Println("The answers agree. No target is judged at this size.")
		return
	}
	for _, m := range result.Measures {
		for _, target := range m.Targets {
			fmt.Printf("- %s: %s\n", m.ID, target)
		}
	}
}

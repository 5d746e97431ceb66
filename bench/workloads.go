package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/bench/rig"
)

// A workload records its measures with [rig.Bench.Race].
type workload struct {
	name string
	run  func(*rig.Bench) error
	// under is a command that runs the workload beside a server which only it needs.
	under []string
}

// workloads each need a place in publish/performance.md.tmpl too.
var workloads = []workload{
	{name: "startup", run: startup},
	{name: "rest", run: restLimit},
	{name: "stream", run: stream},
	{name: "export", run: export},
	{name: "bridge", run: bridge},
	{name: "planning-simple", run: planningSimple},
	{name: "planning", run: planningGrowth},
	{name: "growth", run: growth},
	{name: "latency", run: latency, under: []string{"scripts/s3.sh"}},
	{name: "paimon-limit", run: paimonLimit},
	{name: "paimon-merge", run: paimonMerge},
	{name: "paimon-memory", run: paimonMemory},
	{name: "spark-merge", run: withSpark(sparkMerge)},
	{name: "spark-startup", run: withSpark(sparkStartup)},
	{name: "spark-planning", run: withSpark(sparkPlanning)},
	{name: "python-cold", run: pythonCold},
	{name: "python-tuples", run: pythonTuples},
	{name: "python-batches", run: pythonBatches},
	{name: "python-stored", run: pythonStored},
	{name: "serve-lookup", run: servedLookUp},
	{name: "serve-stream", run: servedStream},
	{name: "extract", run: extract},
	{name: "join", run: sampledJoin},
	{name: "keys", run: keyJoin},
	{name: "tpch-split", run: tpchSplit},
	{name: "tpch", run: tpchInPostgres},
}

// choose returns the workloads in a list of names, or all if it is empty.
func choose(list string) ([]workload, error) {
	if list == "" {
		return workloads, nil
	}
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
	}
	var chosen []workload
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(names, strings.TrimSpace(name))
		if i < 0 {
			return nil, fmt.Errorf("unknown workload %q: choose from %s", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, workloads[i])
	}
	return chosen, nil
}

// Bench measures Scant against its peers in one run. Each workload checks that the
// answers are equal before it times anything. Run it with `make bench`.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
)

// config is what the workloads share.
type config struct {
	scant, bare string
	postgres    string
	// tables is where the Paimon tables are kept between runs.
	tables     string
	paimonRows int
	// python has pyarrow. peers is the folder of the peers' environments, if any.
	python, peers string
	// quick shrinks the data and the rounds, to check the answers and not the speed.
	quick bool
}

// sized returns full, or a sliver of it in a quick run.
func (c config) sized(full int) int {
	if c.quick {
		return max(1, full/200)
	}
	return full
}

// An outcome is one line of the report.
type outcome struct {
	measure, scant, peer, result, target string
	met                                  bool
	// peerless says that the peer did not run, so the target is neither met nor missed.
	peerless bool
}

type workload struct {
	name string
	run  func(context.Context, config) ([]outcome, error)
}

var workloads = slices.Concat(
	// A child's peak memory starts from its parent's, so those that measure it go first.
	[]workload{{"stream", streamMemory}, {"export", exportMemory}, {"paimon-memory", paimonMemory}, {"startup", startup}, {"rest", restLimit}, {"planning", planningGrowth}},
	paimonWorkloads, sqlWorkloads, serveWorkloads, pythonWorkloads,
)

func main() {
	log.SetFlags(0)
	c := config{postgres: os.Getenv("SCANT_TEST_POSTGRES"), python: cmp.Or(os.Getenv("SCANT_PYTHON"), "python3")}
	flag.StringVar(&c.scant, "scant", "./scant", "the scant binary")
	flag.StringVar(&c.bare, "bare", "", "the binary of bench/bare")
	flag.StringVar(&c.tables, "tables", ".build/bench", "the folder in which Paimon tables are written and kept")
	flag.IntVar(&c.paimonRows, "paimon-rows", 20_000_000, "the rows of the larger Paimon table")
	flag.StringVar(&c.peers, "peers", "", "the folder that scripts/peers-env.sh makes")
	flag.BoolVar(&c.quick, "quick", false, "check the answers on little data")
	only := flag.String("workload", "", "run only this workload")
	flag.Parse()
	if err := report(c, *only); err != nil {
		log.Fatal(err)
	}
}

func report(c config, only string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	fmt.Printf("%s/%s, %d cores, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	fmt.Println("| Measure | Scant | Peer | Result | Target |\n|---|---|---|---|---|")
	var skipped []string
	for _, workload := range workloads {
		if only != "" && only != workload.name {
			skipped = append(skipped, workload.name)
			continue
		}
		outcomes, err := workload.run(ctx, c)
		if err != nil {
			return fmt.Errorf("%s: %w", workload.name, err)
		}
		for _, o := range outcomes {
			switch {
			case c.quick:
				o.target = "not judged at this size"
			case o.target == "":
				o.target = "none"
			case o.peerless:
				o.target += ": not judged"
			case o.met:
				o.target += ": met"
			default:
				o.target += ": MISSED"
			}
			fmt.Printf("| %s | %s | %s | %s | %s |\n", o.measure, o.scant, o.peer, o.result, o.target)
		}
	}
	if len(skipped) == len(workloads) {
		return fmt.Errorf("unknown workload %q: choose from %s", only, strings.Join(skipped, ", "))
	}
	return nil
}

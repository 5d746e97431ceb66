package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// paimonPeers starts BenchReader.java and paimon_peer.py on one table. A request to
// them is "count" or "totals" (see eventTotals), and then "limit" or "all".
type paimonPeers struct {
	ctx     context.Context
	config  config
	table   events
	started []*child
}

func (p *paimonPeers) close() {
	for _, started := range p.started {
		started.close()
	}
}

// readers returns those that read Paimon tables, and must give these totals.
func (p *paimonPeers) readers(rows string, totals []string, javaWarmUps int) []rival {
	java := exec.CommandContext(p.ctx, paimonWriter, "BenchReader", p.table.dir)
	java.Env, java.Stderr = append(os.Environ(), "JAVA_OPTS=-XX:+UseParallelGC -Xms2g"), os.Stderr
	return []rival{
		{name: "Java Paimon", run: p.contender(java, rows, totals), warmUps: javaWarmUps},
		{name: "pypaimon", run: p.contender(p.python("pypaimon", "pypaimon"), rows, totals)},
		{name: "pypaimon-rust", run: p.contender(p.python("pypaimon", "pypaimon-rust"), rows, totals)},
	}
}

// decoders returns those that only decode the data files, and must give these totals.
func (p *paimonPeers) decoders(totals []string) []rival {
	return []rival{
		{name: "pyarrow only decoding", run: p.contender(p.python("parquet", "pyarrow"), "all", totals)},
		{name: "Polars only decoding", run: p.contender(p.python("parquet", "polars"), "all", totals)},
	}
}

func (p *paimonPeers) python(environment, name string) *exec.Cmd {
	return script(p.ctx, filepath.Join(p.config.peers, environment, "bin", "python"), "paimon_peer.py", name, p.table.dir)
}

// contender checks the totals of a peer's rows once, and is then timed on only receiving them.
func (p *paimonPeers) contender(cmd *exec.Cmd, rows string, totals []string) contender {
	start := sync.OnceValues(func() (peer, error) {
		if p.config.peers == "" {
			return peer{}, errNoPeer
		}
		started, err := startChild(cmd)
		if err != nil {
			return peer{}, fmt.Errorf("%w: %w", errNoPeer, err)
		}
		p.started = append(p.started, started)
		_, err = answering(totals, peer{started}.rows, "totals "+rows)()
		return peer{started}, err
	})
	return func() (time.Duration, error) {
		reader, err := start()
		if err != nil {
			return 0, err
		}
		return answering(countIn(totals), reader.rows, "count "+rows)()
	}
}

func countIn(totals []string) []string {
	count, _, _ := strings.Cut(totals[0], "|")
	return []string{count}
}

// targeting gives rivals one target.
func targeting(speed float64, target string, rivals []rival) []rival {
	for i := range rivals {
		rivals[i].speed, rivals[i].target = speed, target
	}
	return rivals
}

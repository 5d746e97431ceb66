// Package peer runs the other engines, each in a process of its own. Their scripts are in bench/python.
package peer

import (
	"errors"
	"os/exec"
	"strings"

	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

// JVMWarmUps lets a JVM's compiler settle.
const JVMWarmUps = 2

// A Peer is a program whose first line is empty, or says why it cannot run. It then answers each
// line of its input with a JSON list of rows, or with null for a query that it cut short.
type Peer struct {
	Name string
	// Silent is set for a program that has no such first line.
	Silent bool
	// WarmUp holds requests to make once it has started.
	WarmUp []string

	bench   *rig.Bench
	command func() (*exec.Cmd, error)
	probes  []race.Probe
	child   *rig.Child
	err     error
}

// New returns a peer that has not started.
func New(b *rig.Bench, name string, command func() (*exec.Cmd, error)) *Peer {
	return &Peer{Name: name, bench: b, command: command}
}

// Script is the peer that runs a file of bench/python in an environment of scripts/peers-env.sh.
func Script(b *rig.Bench, name, environment, file string, args ...string) *Peer {
	return New(b, name, func() (*exec.Cmd, error) {
		interpreter, err := b.Installed(environment, "bin", "python")
		return b.Script(interpreter, file, args...), err
	})
}

// Absent is the contender that is only ever listed as not run.
func Absent(name, reason string) race.Contender {
	return race.Contender{Name: name, Role: score.Peer, Start: func() error { return race.NotRun(reason) }}
}

// Start waits until the peer is ready. It may be called again.
func (p *Peer) Start() error {
	if p.child == nil && p.err == nil {
		p.err = p.start()
	}
	return p.err
}

func (p *Peer) start() error {
	cmd, err := p.command()
	if err != nil {
		return err
	}
	if p.child, err = p.bench.Start(cmd); err != nil {
		return err
	}
	if !p.Silent {
		if reason, err := p.child.Output.ReadString('\n'); err != nil {
			return errors.New("it ended as it started")
		} else if reason != "\n" {
			return race.NotRun(strings.TrimSpace(reason))
		}
	}
	for _, request := range p.WarmUp {
		if _, err := p.Rows(request); err != nil && !errors.Is(err, race.ErrCutShort) {
			return err
		}
	}
	return nil
}

// Rows is a [race.Asker] for a peer that has started.
func (p *Peer) Rows(request string) ([]string, error) {
	rows, err := p.child.Rows(strings.ReplaceAll(request, "\n", " "))
	if err == nil && rows == nil {
		err = race.ErrCutShort
	}
	return rows, err
}

// Close ends the peer before the workload does. It may be started anew.
func (p *Peer) Close() {
	if p.child != nil {
		p.child.Close()
		p.child = nil
	}
}

// Contender is the peer doing a run.
func (p *Peer) Contender(run race.Run) race.Contender {
	c := race.Contender{Name: p.Name, Role: score.Peer, Start: p.Start, Run: run}
	return c.With(p.Probe(rig.Tree.Memory)).With(p.probes...).With(p.Probe(rig.Tree.Settle))
}

// Probe applies a probe of processes to the peer's.
func (p *Peer) Probe(probe func(rig.Tree, *score.Entry, func() error) error) race.Probe {
	return func(entry *score.Entry, run func() error) error { return probe(p.Tree(), entry, run) }
}

// Tree returns the processes of a peer that has started.
func (p *Peer) Tree() rig.Tree { return p.child.Tree() }

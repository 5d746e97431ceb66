package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"
)

// errNoPeer marks a peer that gave no answer, as opposed to a wrong one.
var errNoPeer = errors.New("not run")

// A peer is Spark or Sail, with a table of products as the view "products".
type peer struct{ *child }

func startPeer(ctx context.Context, c config, engine string, p products) (peer, error) {
	if c.peers == "" {
		return peer{}, errNoPeer
	}
	interpreter := filepath.Join(c.peers, engine, "bin", "python")
	started, err := startChild(script(ctx, interpreter, "peer.py", append([]string{engine}, p.arguments()...)...))
	if err != nil {
		return peer{}, fmt.Errorf("%w: %w", errNoPeer, err)
	}
	return peer{started}, nil
}

func (p peer) rows(sql string) ([]string, error) {
	if err := p.ask(sql); err != nil {
		return nil, fmt.Errorf("%w: %w", errNoPeer, err)
	}
	line, err := p.output.ReadBytes('\n')
	if err != nil {
		return nil, fmt.Errorf("%w: it ended without an answer", errNoPeer)
	}
	var rows []string
	err = json.Unmarshal(line, &rows)
	return rows, err
}

// answering is the contender whose time counts only if its rows are those wanted.
func answering(want []string, rows func(sql string) ([]string, error), sql string) contender {
	return func() (time.Duration, error) {
		start := time.Now()
		got, err := rows(sql)
		elapsed := time.Since(start)
		if err != nil {
			return 0, err
		}
		if err := sameRows(got, want); err != nil {
			return 0, fmt.Errorf("the answer is %q, and must be %q", got, want)
		}
		return elapsed, nil
	}
}

package merge

import "math"

// exhausted is the head of a run that has ended. A real key may have it too.
const exhausted = math.MaxUint64

// A cursor is a run's next record. Its batch is nil once the run has ended.
type cursor struct {
	record
	run Run
}

// A contender is a run and the head of its next key.
type contender struct {
	head uint64
	run  int
}

// tournament is a tree of losers that finds the run with the lowest key. Run i
// enters at node (n+i)/2, each node keeps the loser of its match, and node 0 keeps
// the winner. So replacing the winner takes one comparison for each level.
type tournament struct {
	cursors []cursor
	nodes   []contender
}

func (t *tournament) start() {
	n := len(t.cursors)
	t.nodes = make([]contender, n)
	var play func(node int) contender
	play = func(node int) contender {
		if node >= n {
			return t.contender(node - n)
		}
		winner, loser := play(2*node), play(2*node+1)
		if t.beats(loser, winner) {
			winner, loser = loser, winner
		}
		t.nodes[node] = loser
		return winner
	}
	t.nodes[0] = play(1)
}

func (t *tournament) winner() *cursor { return &t.cursors[t.nodes[0].run] }

func (t *tournament) contender(run int) contender {
	c := &t.cursors[run]
	if c.batch == nil {
		return contender{exhausted, run}
	}
	return contender{c.batch.Keys.heads[c.row], run}
}

func (t *tournament) beats(a, b contender) bool {
	return a.head < b.head || a.head == b.head && t.winsTie(a.run, b.run)
}

func (t *tournament) winsTie(a, b int) bool {
	first, second := &t.cursors[a], &t.cursors[b]
	return first.batch != nil && (second.batch == nil || first.compareKey(second.record) < 0)
}

// replay finds the new winner after the old one's cursor has moved.
func (t *tournament) replay() {
	nodes := t.nodes
	best := t.contender(nodes[0].run)
	head, run := best.head, best.run
	for node := uint(len(nodes)+run) / 2; node > 0; node /= 2 {
		other := nodes[node]
		// Keys of interleaved runs defeat the branch predictor, so this swaps by masks.
		var swap uint64
		if other.head < head {
			swap = math.MaxUint64
		}
		if other.head == head && t.winsTie(other.run, run) {
			swap = math.MaxUint64
		}
		headChange, runChange := (head^other.head)&swap, (run^other.run)&int(swap)
		nodes[node] = contender{other.head ^ headChange, other.run ^ runChange}
		head, run = head^headChange, run^runChange
	}
	nodes[0] = contender{head, run}
}

// runnerUp returns the cursor that would win without the winner. It lost only to
// the winner, so it is on the winner's path. It is nil if all the others have ended.
func (t *tournament) runnerUp() *cursor {
	var best *contender
	for node := (len(t.nodes) + t.nodes[0].run) / 2; node > 0; node /= 2 {
		if best == nil || t.beats(t.nodes[node], *best) {
			best = &t.nodes[node]
		}
	}
	if best == nil || t.cursors[best.run].batch == nil {
		return nil
	}
	return &t.cursors[best.run]
}

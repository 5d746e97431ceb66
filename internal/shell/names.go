package shell

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/scant-sql/scant/connector"
)

// Names is where completion finds names. Its calls may be slow, and run beside queries.
type Names interface {
	Sources() []string
	// Tables lists the local tables and views for the source "".
	Tables(ctx context.Context, source string) (connector.Catalog, error)
	Columns(ctx context.Context, source string, table connector.TableName) ([]string, error)
	Functions(ctx context.Context) ([]string, error)
}

const (
	// tabWait is how long a Tab waits for names.
	tabWait = 400 * time.Millisecond
	// An answer is asked for again once it is this old, and a failure sooner.
	answerLife, failureLife = time.Minute, 5 * time.Second
)

// A memo asks for names in the background, and keeps the answers.
type memo struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	answers map[question]*answer
}

type question struct {
	what, source string
	table        connector.TableName
}

type answer struct {
	// done is closed when the rest is set.
	done    chan struct{}
	value   any
	err     error
	expires time.Time
}

func newMemo() *memo {
	m := &memo{answers: map[question]*answer{}}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	return m
}

func (m *memo) close() {
	m.cancel()
	m.running.Wait()
}

func (m *memo) start(q question, ask func(context.Context) (any, error)) *answer {
	if a := m.answers[q]; a != nil && (!a.isDone() || time.Now().Before(a.expires)) {
		return a
	}
	a := &answer{done: make(chan struct{})}
	m.answers[q] = a
	m.running.Go(func() {
		defer close(a.done)
		life := answerLife
		if a.value, a.err = ask(m.ctx); a.err != nil {
			life = failureLife
		}
		a.expires = time.Now().Add(life)
	})
	return a
}

func (a *answer) isDone() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

// A lookup is one Tab's use of the names. All its waits share one deadline.
type lookup struct {
	names    Names
	memo     *memo
	deadline time.Time
	// note says why some names are missing, and pending that they may yet come.
	note    string
	pending bool
}

func await[T any](l *lookup, source string, a *answer) (value T) {
	select {
	case <-a.done:
	case <-time.After(time.Until(l.deadline)):
	}
	switch {
	case !a.isDone():
		l.note, l.pending = "still looking: press Tab again", true
		if source != "" {
			l.note = fmt.Sprintf("still asking %s: press Tab again", source)
		}
	case a.err != nil && source != "":
		l.note = a.err.Error()
	case a.err == nil:
		value = a.value.(T)
	}
	return value
}

func (l *lookup) askTables(source string) *answer {
	names := l.names
	return l.memo.start(question{what: "tables", source: source}, func(ctx context.Context) (any, error) { return names.Tables(ctx, source) })
}

func (l *lookup) tables(source string) connector.Catalog {
	return await[connector.Catalog](l, source, l.askTables(source))
}

func (l *lookup) columns(source string, table connector.TableName) []string {
	names := l.names
	return await[[]string](l, source, l.memo.start(question{"columns", source, table}, func(ctx context.Context) (any, error) {
		return names.Columns(ctx, source, table)
	}))
}

func (l *lookup) functions() []string {
	names := l.names
	return await[[]string](l, "", l.memo.start(question{what: "functions"}, func(ctx context.Context) (any, error) { return names.Functions(ctx) }))
}

package serve

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/guard"
	"github.com/scant-sql/scant/internal/sqltext"
)

const (
	idleParsers = 8
	// Parsing comes before the gate, and can take a thousand times the text's size in
	// memory. So only longParses statements of over longText bytes are parsed at once.
	longText   = 16 << 10
	longParses = 2
	// cacheSize bounds the bytes of SQL whose parse is kept. Each statement counts cacheOverhead more.
	cacheSize     = 4 << 20
	cacheOverhead = 512
)

// A parser has DuckDB parse clients' text, in a database that holds nothing.
type parser struct {
	db   *duck.DB
	idle chan *duck.Conn
	long chan struct{}

	mu     sync.Mutex
	cache  map[string]*guard.Reads
	cached int
}

func newParser() (*parser, error) {
	db, err := duck.Open()
	return &parser{
		db: db, idle: make(chan *duck.Conn, idleParsers), long: make(chan struct{}, longParses), cache: map[string]*guard.Reads{},
	}, err
}

func (p *parser) close() {
	close(p.idle)
	for conn := range p.idle {
		conn.Close()
	}
	p.db.Close()
}

func (p *parser) with(ctx context.Context, text string, use func(*duck.Conn) error) (err error) {
	if len(text) > longText {
		select {
		case p.long <- struct{}{}:
			defer func() { <-p.long }()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	var conn *duck.Conn
	select {
	case conn = <-p.idle:
	default:
		if conn, err = p.db.Connect(); err != nil {
			return err
		}
	}
	err = use(conn)
	select {
	case p.idle <- conn:
	default:
		conn.Close()
	}
	return err
}

func (p *parser) split(ctx context.Context, script string) (statements []string, err error) {
	// Most scripts are one plain statement, which needs no tokens.
	plain := strings.Trim(script, " \t\r\n;")
	if plain == "" {
		return nil, nil
	} else if !strings.Contains(plain, ";") && !strings.Contains(plain, "--") && !strings.Contains(plain, "/*") {
		return []string{plain}, nil
	}
	var parts []sqltext.Statement
	err = p.with(ctx, script, func(conn *duck.Conn) (err error) {
		parts, err = conn.Split(ctx, script)
		return err
	})
	for _, part := range parts {
		statements = append(statements, part.Text())
	}
	return statements, err
}

// read returns what a query names, or what the query inside an EXPLAIN does.
func (p *parser) read(ctx context.Context, sql string) (reads *guard.Reads, err error) {
	p.mu.Lock()
	reads = p.cache[sql]
	p.mu.Unlock()
	if reads != nil {
		return reads, nil
	}
	err = p.with(ctx, sql, func(conn *duck.Conn) error {
		if err := checkTokens(ctx, conn, sql); err != nil {
			return err
		}
		if reads, err = readQuery(ctx, conn, sql); errors.Is(err, guard.ErrNotQuery) {
			reads, err = readExplained(ctx, conn, sql)
		}
		return err
	})
	if size := len(sql) + cacheOverhead; err == nil && size < cacheSize/16 {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.cached += size; p.cached > cacheSize {
			p.cache, p.cached = map[string]*guard.Reads{}, size
		}
		p.cache[strings.Clone(sql)] = reads
	}
	return reads, err
}

// checkTokens refuses a statement that is past a limit, which would take long to parse,
// and one whose parse could change once its parameters have values.
func checkTokens(ctx context.Context, conn *duck.Conn, sql string) error {
	if sqltext.IsSmall(sql) && !sqltext.HasOddSpace(sql) {
		return nil
	}
	statements, err := conn.Split(ctx, sql)
	if slices.ContainsFunc(statements, sqltext.Statement.HasBareOddSpace) {
		return &guard.Refusal{Code: codeSyntax, Message: "the statement has a no-break or other Unicode space outside quotes: write a plain space"}
	}
	return err
}

func readQuery(ctx context.Context, conn *duck.Conn, sql string) (*guard.Reads, error) {
	tree, err := conn.Parse(ctx, sql)
	if err != nil {
		return nil, err
	}
	return guard.Read(tree)
}

// readExplained finds the inner statement just as the engine will.
func readExplained(ctx context.Context, conn *duck.Conn, sql string) (*guard.Reads, error) {
	statements, err := conn.Split(ctx, sql)
	if err != nil {
		return nil, err
	}
	if len(statements) != 1 || !statements[0].StartsWith("explain") {
		return nil, guard.ErrNotQuery
	}
	inner, _, err := statements[0].Explained()
	if err != nil {
		return nil, &guard.Refusal{Code: codeUnsupported, Message: err.Error()}
	}
	reads, err := readQuery(ctx, conn, inner.Text())
	if err == nil {
		reads.Explained = true
	}
	return reads, err
}

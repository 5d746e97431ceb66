package pgwire

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"go.uber.org/goleak"

	"github.com/scant-sql/scant/internal/faulttest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A scripted session knows a few words in place of SQL, and counts what is asked of it.
type scripted struct {
	client                   *Client
	described, open, batches *atomic.Int64
}

func (scripted) Split(_ context.Context, script string) ([]string, error) {
	return strings.FieldsFunc(script, func(r rune) bool { return r == ';' }), nil
}

func (s scripted) Describe(_ context.Context, sql string, _ []uint32) (Description, error) {
	s.described.Add(1)
	switch sql {
	case "begin", "commit":
		return Description{}, nil
	case "retyped":
		return Description{Columns: []Column{{Name: "n", Type: pgtype.DateOID}}}, nil
	case "echo":
		return Description{Parameters: []uint32{pgtype.Int4OID}, Columns: TextResult("", []string{"n"}).Columns}, nil
	}
	if _, err := strconv.Atoi(sql); err != nil {
		return Description{}, Errorf(codeSyntax, "no such word")
	}
	return Description{Columns: TextResult("", []string{"n"}).Columns}, nil
}

func (s scripted) Execute(ctx context.Context, sql string, args []any) (*Result, error) {
	result := TextResult("", []string{"n"})
	switch count, err := strconv.Atoi(sql); {
	case err == nil:
		var rows [][]string
		for i := range count {
			rows = append(rows, []string{strconv.Itoa(i)})
		}
		result = TextResult("", []string{"n"}, rows...)
	case sql == "begin", sql == "commit":
		s.client.SetStatus(map[string]byte{"begin": 'T', "commit": 'I'}[sql])
		result = &Result{Tag: strings.ToUpper(sql)}
	case sql == "echo":
		result = TextResult("", []string{"n"}, []string{fmt.Sprintf("%#v", args)})
	case sql == "wait":
		result.Next = func() (arrow.RecordBatch, error) { <-ctx.Done(); return nil, ctx.Err() }
	case sql == "endless":
		batch, _ := TextResult("", []string{"n"}, []string{strings.Repeat("x", 1<<20)}).Next()
		result.Next = func() (arrow.RecordBatch, error) { s.batches.Add(1); return batch, nil }
	case sql == "panic":
		panic("a bug")
	case sql != "retyped":
		return nil, Errorf(codeSyntax, "no such word")
	}
	s.open.Add(1)
	result.Close = func() { s.open.Add(-1) }
	return result, nil
}

func (scripted) Close() {}

type fixture struct {
	address                  string
	described, open, batches atomic.Int64
}

func start(t *testing.T, adjust func(*Config)) *fixture {
	t.Helper()
	verifier, err := NewVerifier("pässword")
	if err == nil {
		verifier, err = ParseVerifier(verifier.String())
	}
	listener, listenErr := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || listenErr != nil {
		t.Fatal(err, listenErr)
	}
	f := &fixture{address: listener.Addr().String()}
	config := Config{
		Database: "db", Users: map[string]Verifier{"ann": verifier}, Logger: slog.New(slog.DiscardHandler),
		Open: func(_ context.Context, client *Client) (Session, error) {
			return scripted{client, &f.described, &f.open, &f.batches}, nil
		},
		MaxConnections: 10, MaxMessageSize: 1000, AuthTimeout: time.Hour, IdleTimeout: time.Hour, DrainTimeout: time.Millisecond,
	}
	if adjust != nil {
		adjust(&config)
	}
	done := make(chan struct{})
	go func() { NewServer(config).Serve(t.Context(), listener); close(done) }()
	t.Cleanup(func() {
		if <-done; f.open.Load() != 0 {
			t.Errorf("%d results were left open", f.open.Load())
		}
	})
	return f
}

func (f *fixture) connect(t *testing.T, options string) *pgconn.PgConn {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), "postgres://ann:p%C3%A4ssword@"+f.address+"/db?"+options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Conn().Close() })
	return conn
}

type messages = []pgproto3.FrontendMessage

// exchange sends messages, and sums up the answers until the last ReadyForQuery or the connection's end.
func exchange(t *testing.T, frontend *pgproto3.Frontend, sent ...pgproto3.FrontendMessage) string {
	t.Helper()
	pending := 0
	for _, message := range sent {
		frontend.Send(message)
		switch message.(type) {
		case *pgproto3.Sync, *pgproto3.Query, *pgproto3.FunctionCall:
			pending++
		}
	}
	if err := frontend.Flush(); err != nil {
		t.Fatal(err)
	}
	var answers []string
	for {
		message, err := frontend.Receive()
		if err != nil {
			return strings.Join(append(answers, "closed"), " ")
		}
		answer := strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3.")
		switch message := message.(type) {
		case *pgproto3.DataRow:
			answer = string(message.Values[0])
		case *pgproto3.CommandComplete:
			answer = "(" + string(message.CommandTag) + ")"
		case *pgproto3.ErrorResponse:
			answer = message.Severity + ":" + message.Code
		case *pgproto3.ReadyForQuery:
			if answer, pending = "Ready:"+string(message.TxStatus), pending-1; pending == 0 {
				return strings.Join(append(answers, answer), " ")
			}
		}
		answers = append(answers, answer)
	}
}

func query(sql string) *pgproto3.Query { return &pgproto3.Query{String: sql} }

func TestTheFlowOfMessages(t *testing.T) {
	parse := func(sql string) *pgproto3.Parse { return &pgproto3.Parse{Query: sql} }
	bind, execute, sync := &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{}
	portal, statement := &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Describe{ObjectType: 'S'}
	named := &pgproto3.Bind{DestinationPortal: "p"}
	two := &pgproto3.Execute{Portal: "p", MaxRows: 2}
	f := start(t, nil)
	for name, test := range map[string]struct {
		sent messages
		want string
	}{
		"a script stops at its first error": {messages{query("1;bad;2")}, "RowDescription 0 (SELECT 1) ERROR:42601 Ready:I"},
		"an empty query":                    {messages{query(";")}, "EmptyQueryResponse Ready:I"},
		"an empty statement":                {messages{parse(""), bind, portal, execute, sync}, "ParseComplete BindComplete NoData EmptyQueryResponse Ready:I"},
		"two statements in one Parse":       {messages{parse("1;2"), sync}, "ERROR:42601 Ready:I"},
		"a statement without rows":          {messages{parse("begin"), bind, portal, execute, sync}, "ParseComplete BindComplete NoData (BEGIN) Ready:T"},
		"a portal that is only described":   {messages{parse("2"), bind, portal, sync}, "ParseComplete BindComplete RowDescription Ready:I"},
		"an error skips to Sync": {
			messages{parse("bad"), bind, execute, parse("1"), bind, execute, sync, parse("1"), bind, execute, sync},
			"ParseComplete BindComplete ERROR:42601 Ready:I ParseComplete BindComplete 0 (SELECT 1) Ready:I"},
		"a waiting Describe fails in its place": {
			messages{parse("bad"), bind, portal, parse("1"), sync}, "ParseComplete BindComplete ERROR:42601 Ready:I"},
		"an error fails a transaction": {messages{query("begin"), query("bad"), query("commit")}, "(BEGIN) Ready:T ERROR:42601 Ready:E (COMMIT) Ready:I"},
		"row limits": {
			messages{parse("3"), named, two, two, two, sync},
			"ParseComplete BindComplete 0 1 PortalSuspended 2 (SELECT 1) (SELECT 0) Ready:I"},
		"Sync closes portals outside a transaction": {
			messages{parse("3"), named, two, sync, two, sync}, "ParseComplete BindComplete 0 1 PortalSuspended Ready:I ERROR:34000 Ready:I"},
		"a portal lasts as long as its transaction": {
			messages{query("begin"), parse("9"), named, two, sync, query("1"), two, sync, query("commit"), two, sync},
			"(BEGIN) Ready:T ParseComplete BindComplete 0 1 PortalSuspended Ready:T RowDescription 0 (SELECT 1) Ready:T " +
				"2 3 PortalSuspended Ready:T (COMMIT) Ready:I ERROR:34000 Ready:I"},
		"a portal's name is taken": {messages{parse("1"), named, named, sync}, "ParseComplete BindComplete ERROR:42P03 Ready:I"},
		"a named statement lasts until Close": {
			messages{
				&pgproto3.Parse{Name: "s", Query: "1"}, sync, &pgproto3.Parse{Name: "s", Query: "2"}, sync, &pgproto3.Bind{PreparedStatement: "s"}, execute,
				&pgproto3.Close{ObjectType: 'S', Name: "s"}, &pgproto3.Bind{PreparedStatement: "s"}, sync,
			},
			"ParseComplete Ready:I ERROR:42P05 Ready:I BindComplete 0 (SELECT 1) CloseComplete ERROR:26000 Ready:I"},
		"binary of no declared type": {
			messages{parse("echo"), &pgproto3.Bind{ParameterFormatCodes: []int16{1}, Parameters: [][]byte{{0, 0, 1, 0}}}, execute, sync},
			"ParseComplete BindComplete []interface {}{256} (SELECT 1) Ready:I"},
		"too few parameters": {messages{parse("echo"), statement, bind, sync}, "ParseComplete ParameterDescription RowDescription ERROR:08P01 Ready:I"},
		"a format that does not exist": {
			messages{parse("1"), &pgproto3.Bind{ResultFormatCodes: []int16{7}}, execute, sync}, "ParseComplete BindComplete ERROR:08P01 Ready:I"},
		"columns that have changed": {
			messages{parse("retyped"), statement, bind, execute, sync}, "ParseComplete ParameterDescription RowDescription BindComplete ERROR:0A000 Ready:I"},
		"a long query":     {messages{query(strings.Repeat(" ", 100_000)), query("0")}, "ERROR:54000 Ready:I RowDescription (SELECT 0) Ready:I"},
		"a long Parse":     {messages{parse(strings.Repeat(" ", 1000)), bind, execute, sync}, "ERROR:54000 Ready:I"},
		"bad UTF-8":        {messages{query("\xff")}, "ERROR:22021 Ready:I"},
		"a function call":  {messages{&pgproto3.FunctionCall{}}, "ERROR:0A000 Ready:I"},
		"a stray password": {messages{&pgproto3.PasswordMessage{Password: "x"}}, "FATAL:08P01 closed"},
		"a panic":          {messages{query("panic")}, "FATAL:XX000 closed"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := exchange(t, f.connect(t, "").Frontend(), test.sent...); got != test.want {
				t.Errorf("\n got %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestAStatementThatRunsAtOnceIsNotDescribedFirst(t *testing.T) {
	f := start(t, nil)
	result := f.connect(t, "").ExecParams(t.Context(), "echo", [][]byte{[]byte("5")}, nil, nil, nil).Read()
	if result.Err != nil || len(result.FieldDescriptions) != 1 || f.described.Load() != 0 {
		t.Errorf("got %+v, after %d descriptions", result, f.described.Load())
	}
}

func TestKeptStatementsAreBounded(t *testing.T) {
	conn := start(t, func(c *Config) { c.MaxMessageSize = 2 << 20 }).connect(t, "")
	var sent messages
	for i := range 17 {
		sent = append(sent, &pgproto3.Parse{Name: strconv.Itoa(i), Query: strings.Repeat("x", 1<<20)})
	}
	if got, want := exchange(t, conn.Frontend(), append(sent, &pgproto3.Sync{})...), strings.Repeat("ParseComplete ", 15)+"ERROR:54000 Ready:I"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestOnlyTheRightKeyCancels(t *testing.T) {
	for _, version := range []string{"3.0", "3.2"} {
		f := start(t, nil)
		conn := f.connect(t, "max_protocol_version="+version)
		answered := make(chan string)
		go func() { answered <- exchange(t, conn.Frontend(), query("wait"), query("0")) }()
		faulttest.Await(t, "the statement runs", func() bool { return f.open.Load() == 1 })
		f.dial(t, &pgproto3.CancelRequest{ProcessID: conn.PID(), SecretKey: make([]byte, len(conn.SecretKey()))})
		if f.open.Load() != 1 {
			t.Error("a wrong key cancelled the statement")
		}
		f.dial(t, &pgproto3.CancelRequest{ProcessID: conn.PID(), SecretKey: conn.SecretKey()})
		if got := <-answered; got != "RowDescription ERROR:57014 Ready:I RowDescription (SELECT 0) Ready:I" {
			t.Errorf("%s: got %s", version, got)
		}
	}
}

// dial sends messages on a new connection, and returns all the answers.
func (f *fixture) dial(t *testing.T, sent ...pgproto3.FrontendMessage) string {
	t.Helper()
	socket, err := net.Dial("tcp", f.address)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = socket.Close() }()
	return exchange(t, pgproto3.NewFrontend(socket, socket), sent...)
}

func TestStartup(t *testing.T) {
	f := start(t, func(c *Config) { c.AuthTimeout = time.Second })
	hello := func(version uint32, user string) *pgproto3.StartupMessage {
		return &pgproto3.StartupMessage{ProtocolVersion: version, Parameters: map[string]string{"user": user}}
	}
	for want, sent := range map[string]messages{
		"FATAL:57014 closed":                    nil,
		"FATAL:0A000 closed":                    {hello(2<<16, "ann")},
		"FATAL:28000 closed":                    {hello(3<<16, "")},
		"AuthenticationSASL FATAL:08P01 closed": {hello(3<<16, "ann"), &pgproto3.Sync{}},
		"NegotiateProtocolVersion AuthenticationSASL FATAL:57014 closed": {hello(3<<16|9999, "ann")},
	} {
		if got := f.dial(t, sent...); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMalformedMessagesEndOnlyTheirConnection(t *testing.T) {
	f := start(t, nil)
	for _, raw := range []string{"Q\x00\x00\x00\x04", "B\x00\x00\x00\x06\x00\x00", "P\xff\xff\xff\xff", "D\x00\x00\x00\x04", "E\x00\x00\x00\x05\x00"} {
		conn := f.connect(t, "")
		if _, err := io.WriteString(conn.Conn(), raw); err != nil {
			t.Fatal(err)
		}
		if got := exchange(t, conn.Frontend()); got != "FATAL:08P01 closed" {
			t.Errorf("%q: got %s", raw, got)
		}
	}
}

func TestAClientThatDoesNotReadHoldsItsResultBackAndIsDropped(t *testing.T) {
	f := start(t, func(c *Config) { c.IdleTimeout = 2 * time.Second })
	frontend := f.connect(t, "").Frontend()
	if frontend.Send(query("endless")); frontend.Flush() != nil {
		t.Fatal("the query was not sent")
	}
	faulttest.Await(t, "the result is closed", func() bool { return f.batches.Load() > 0 && f.open.Load() == 0 })
	if megabytes := f.batches.Load(); megabytes > 64 {
		t.Errorf("%d MiB were fetched for a client that read nothing", megabytes)
	}
}

func TestAnIdleClientIsToldWhyItIsDropped(t *testing.T) {
	f := start(t, func(c *Config) { c.IdleTimeout = time.Second })
	if got := exchange(t, f.connect(t, "").Frontend()); got != "FATAL:57P05 closed" {
		t.Errorf("got %s", got)
	}
}

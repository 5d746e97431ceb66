package rig

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"
)

// A Server is `scant serve` with its default settings, and a client of it.
type Server struct {
	Tree
	Client *pgx.Conn
}

// Serve starts a server to which the database is attached as src.
func (d *Database) Serve() (*Server, error) {
	b, password := d.bench, rand.Text()
	cmd := b.Command(b.Scant, "serve", "--config", os.DevNull, "--listen", "127.0.0.1:0", "--attach", "src="+d.URL)
	cmd.Env, cmd.Stderr = append(cmd.Env, "SCANT_SERVE_PASSWORD="+password), nil
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	b.others = append(b.others, cmd.Process.Pid)
	b.Cleanup(func() { _, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait() })
	log := bufio.NewReader(stderr)
	line, err := log.ReadString('\n')
	address, ok := strings.CutPrefix(strings.TrimSpace(line), "Listening on postgres://scant@")
	if !ok {
		return nil, errors.Join(fmt.Errorf("scant serve did not start: %s", line), err)
	}
	go func() { _, _ = io.Copy(os.Stderr, log) }()
	client, err := b.Client("postgres://scant:" + password + "@" + address + "?sslmode=disable")
	return &Server{Tree{Root: cmd.Process.Pid}, client}, err
}

// Client connects with pgx, which keeps its statements prepared.
func (b *Bench) Client(address string) (*pgx.Conn, error) {
	conn, err := pgx.Connect(b.Ctx, address)
	if err == nil {
		b.Cleanup(func() { _ = conn.Close(b.Ctx) })
	}
	return conn, err
}

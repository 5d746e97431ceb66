package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"
)

var serveWorkloads = []workload{{"serve-lookup", servedLookUp}, {"serve-stream", servedStream}}

// A servedSales is the table sales, with the same client on two ways to it.
type servedSales struct {
	*database
	process *exec.Cmd
	// through is connected to scant serve, where the table is pg.sales, and direct to PostgreSQL.
	through, direct *pgx.Conn
}

func serveSales(ctx context.Context, c config, rows int) (*servedSales, error) {
	d, err := openSales(ctx, c, rows)
	if err != nil {
		return nil, err
	}
	s := &servedSales{database: d}
	address, err := s.start()
	if err == nil {
		s.through, err = pgx.Connect(ctx, address)
	}
	if err == nil {
		s.direct, err = pgx.Connect(ctx, d.postgres)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// start runs scant serve with its default settings, and returns its URL.
func (s *servedSales) start() (string, error) {
	password := rand.Text()
	cmd := exec.CommandContext(s.ctx, s.scant, "serve", "--config", os.DevNull, "--listen", "127.0.0.1:0", "--attach", "pg="+s.postgres)
	cmd.Env = append(os.Environ(), "SCANT_SERVE_PASSWORD="+password)
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	s.process = cmd
	log := bufio.NewReader(stderr)
	line, err := log.ReadString('\n')
	address, ok := strings.CutPrefix(strings.TrimSpace(line), "Listening on postgres://scant@")
	if !ok {
		return "", errors.Join(fmt.Errorf("scant serve did not start: %s", line), err)
	}
	go func() { _, _ = io.Copy(os.Stderr, log) }()
	return "postgres://scant:" + password + "@" + address + "?sslmode=disable", nil
}

func (s *servedSales) close() {
	for _, conn := range []*pgx.Conn{s.through, s.direct} {
		if conn != nil {
			_ = conn.Close(s.ctx)
		}
	}
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGTERM)
		_ = s.process.Wait()
	}
	s.database.close()
}

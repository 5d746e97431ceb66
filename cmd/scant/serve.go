package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/scant-sql/scant/internal/serve"
)

const (
	defaultListen    = "127.0.0.1:5433"
	defaultUser      = "scant"
	passwordVariable = "SCANT_SERVE_PASSWORD"
	monitorTimeout   = 10 * time.Second
)

type serveFlags struct {
	engineFlags
	listen, metrics, certificate, key string
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve [flags]",
		Short: "Answer PostgreSQL's clients, read-only",
		Long: "Answer any PostgreSQL client from the attached sources, as user and database scant.\n" +
			"The password is $" + passwordVariable + ", or else a new one that is shown once.\n" +
			"More users, folders and limits go under [serve] in the config file.",
		Example: `  scant serve --attach shop=sqlite:shop.db
  psql -h 127.0.0.1 -p 5433 -U scant -c "SELECT * FROM shop.orders LIMIT 5"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.serve(cmd) },
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&flags.listen, "listen", "", "listen on `HOST:PORT`, which needs TLS unless it is loopback (default "+defaultListen+")")
	cmd.Flags().StringVar(&flags.metrics, "metrics", "", "serve /health and /metrics on a loopback `HOST:PORT`")
	cmd.Flags().StringVar(&flags.certificate, "tls-certificate", "", "require TLS, with the certificate chain in this PEM `FILE`")
	cmd.Flags().StringVar(&flags.key, "tls-key", "", "the certificate's private key, in this PEM `FILE`")
	cmd.AddCommand(newHashPasswordCommand())
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command) (err error) {
	setup, err := f.load(cmd)
	if err != nil {
		return err
	}
	given := os.Getenv(passwordVariable)
	_, configured := setup.config.Serve.Users[defaultUser]
	if configured && given != "" {
		return setup.config.Place("serve", "users", defaultUser).Errorf("user %s has a password both here and in $%s: remove one", defaultUser, passwordVariable)
	}
	password := cmp.Or(given, rand.Text())
	// Python's workers inherit the environment.
	if err := os.Unsetenv(passwordVariable); err != nil {
		return err
	}
	options, err := f.options(setup, password)
	defer func() {
		for _, source := range options.Sources {
			err = errors.Join(err, source.Source.Close())
		}
	}()
	if err != nil {
		return err
	}
	address, monitorAddress, err := f.addresses(setup.config.Serve, options.Certificate != nil)
	if err != nil {
		return err
	}
	server, err := serve.New(cmd.Context(), options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	if monitorAddress != nil {
		stop, err := startMonitor(cmd, monitorAddress, server.Monitor())
		if err != nil {
			return err
		}
		defer stop()
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --listen", err)
	}
	if given == "" && !configured {
		cmd.PrintErrf("The password for user %s, until the server stops: %s\n", defaultUser, password)
	}
	cmd.PrintErrf("Listening on postgres://%s@%s/%s\n", defaultUser, listener.Addr(), serve.Database)
	defer context.AfterFunc(cmd.Context(), func() { setup.logger.Info("draining") })()
	server.Serve(cmd.Context(), listener)
	return nil
}

func startMonitor(cmd *cobra.Command, address *net.TCPAddr, handler http.Handler) (stop func(), err error) {
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --metrics", err)
	}
	monitor := &http.Server{Handler: handler, ReadTimeout: monitorTimeout, WriteTimeout: monitorTimeout}
	go func() { _ = monitor.Serve(listener) }() // It returns when it is closed.
	cmd.PrintErrf("Metrics on http://%s/metrics\n", listener.Addr())
	return func() { _ = monitor.Close() }, nil
}

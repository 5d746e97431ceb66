package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/scant-sql/scant/internal/blocking"
	"github.com/scant-sql/scant/internal/pgwire"
)

func newHashPasswordCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "hash-password",
		Short:   "Print the password_hash for a user of the config file",
		Long:    "Read a password from the terminal, or a line from standard input, and print its hash.",
		Example: "  scant serve hash-password",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			password, err := readPassword(cmd)
			if err != nil {
				return err
			}
			verifier, err := pgwire.NewVerifier(password)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), verifier)
			}
			return err
		},
	}
}

func readPassword(cmd *cobra.Command) (string, error) {
	read := func() (string, error) {
		line, err := bufio.NewReader(os.Stdin).ReadString('\n')
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return strings.TrimRight(line, "\r\n"), err
	}
	terminal := int(os.Stdin.Fd())
	if state, err := term.GetState(terminal); err == nil {
		defer func() { _ = term.Restore(terminal, state) }() // There is nothing else to try.
		defer cmd.PrintErrln()
		cmd.PrintErr("Password: ")
		read = func() (string, error) {
			password, err := term.ReadPassword(terminal)
			return string(password), err
		}
	}
	return blocking.Call(cmd.Context(), read)
}

package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/display"
)

func newVerifyCommand() *cobra.Command {
	var flags scriptFlags
	cmd := &cobra.Command{
		Use:   "verify [flags] [SQL]",
		Short: "Check that pushdown leaves a query's answer as it is",
		Long: `Run each query without and with pushdown, and print whether the answers agree
and what pushdown saved. Differences that SQL allows, such as which rows a LIMIT
picks, are told from those that it does not. Other statements, such as SET and
CREATE VIEW, are run once, so that later ones can use them.

Exit status: 0 same, 1 different, 2 could not tell (also after any error).`,
		Example:     `  scant verify --attach shop=sqlite:shop.db "SELECT status, count(*) FROM shop.orders GROUP BY ALL"`,
		Annotations: map[string]string{givesVerdict: "yes"},
		RunE: func(cmd *cobra.Command, args []string) error {
			var verdicts []scant.Verdict
			err := flags.withScript(cmd, args, func(conn *scant.Conn, statements []scant.Statement) (err error) {
				verdicts, err = verifyScript(cmd, conn, statements)
				return err
			})
			switch {
			case slices.Contains(verdicts, scant.Different):
				if err != nil && cmd.Context().Err() == nil && !errors.Is(err, errReaderLeft) {
					cmd.PrintErrln("scant:", printableError(err)) // The finding still decides the status.
				}
				return errors.Join(exitStatus(exitFinding), err)
			case err == nil && slices.Contains(verdicts, scant.CouldNotTell):
				return exitStatus(exitCouldNotTell)
			}
			return err
		},
	}
	flags.register(cmd)
	return cmd
}

func verifyScript(cmd *cobra.Command, conn *scant.Conn, statements []scant.Statement) (verdicts []scant.Verdict, err error) {
	ctx := cmd.Context()
	if !statements[len(statements)-1].IsQuery {
		return nil, errors.New("the last statement must be a SELECT: only a query can be verified, since it runs more than once. Nothing was run")
	}
	several := slices.IndexFunc(statements, func(s scant.Statement) bool { return s.IsQuery }) < len(statements)-1
	for _, statement := range statements {
		if !statement.IsQuery {
			if err := execute(ctx, conn, statement.SQL); err != nil {
				return verdicts, err
			}
			continue
		}
		watched, stop := showProgress(ctx)
		verification, err := conn.Verify(watched, statement.SQL)
		stop()
		if err != nil {
			return verdicts, err
		}
		text := describeVerification(verification)
		if several {
			text = fmt.Sprintf("Query %d: %s\n%s", len(verdicts)+1, abridge(statement.SQL), text)
		}
		if len(verdicts) > 0 {
			text = "\n" + text
		}
		verdicts = append(verdicts, verification.Verdict)
		if _, err := io.WriteString(cmd.OutOrStdout(), display.PrintableLines(text)); err != nil {
			return verdicts, err
		}
	}
	return verdicts, nil
}

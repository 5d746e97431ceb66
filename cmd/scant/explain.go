package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/scant-sql/scant"
)

func newExplainCommand() *cobra.Command {
	var flags scriptFlags
	var options scant.ExplainOptions
	cmd := &cobra.Command{
		Use:   "explain [flags] [SQL]",
		Short: "Show what each source would do, and why the rest stays local",
		Long: `Show the plan of each query in the SQL, and of its last statement. Other
statements, such as SET and CREATE VIEW, are run so that later ones can use them.`,
		Example: `  scant explain --analyze --attach shop=sqlite:shop.db "SELECT * FROM shop.orders LIMIT 5"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return flags.withScript(cmd, args, func(conn *scant.Conn, statements []scant.Statement) error {
				for i, statement := range statements {
					var err error
					switch {
					case i == len(statements)-1:
						err = explain(ctx, conn, statement.SQL, options, "", cmd.OutOrStdout())
					case statement.IsQuery:
						err = explain(ctx, conn, statement.SQL, options, "\n", cmd.OutOrStdout())
					default:
						err = execute(ctx, conn, statement.SQL)
					}
					if err != nil {
						return err
					}
				}
				return nil
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&options.Analyze, "analyze", false, "run the query, and add each scan's rows, bytes, requests and time")
	return cmd
}

func explain(ctx context.Context, conn *scant.Conn, sql string, options scant.ExplainOptions, gap string, out io.Writer) error {
	plan, err := conn.Explain(ctx, sql, options)
	if err != nil {
		return err
	}
	return printPlan(plan.String()+gap, out)
}

func printPlan(plan string, out io.Writer) error {
	_, err := io.WriteString(out, printableLines(plan))
	return err
}

// execute runs a statement for its effect.
func execute(ctx context.Context, conn *scant.Conn, sql string) error {
	rows, err := conn.Query(ctx, sql)
	if err != nil {
		return err
	}
	for _, err := range rows.Batches() {
		if err != nil {
			return err
		}
	}
	return nil
}

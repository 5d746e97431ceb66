package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/output"
)

func newQueryCommand() *cobra.Command {
	var flags scriptFlags
	var formatName string
	cmd := &cobra.Command{
		Use:   "query [flags] [SQL]",
		Short: "Run SQL and print the results",
		Long:  "Run one or more statements, given as an argument, with --file or on standard input.",
		Example: `  scant query "SELECT count(*) FROM 'trips.parquet'"
  scant query --attach shop=sqlite:shop.db --format csv "SELECT * FROM shop.orders LIMIT 5"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := output.Find(formatName)
			if err != nil {
				return err
			}
			return flags.withScript(cmd, args, func(conn *scant.Conn, statements []scant.Statement) error {
				for _, statement := range statements {
					if err := printQuery(cmd.Context(), conn, statement.SQL, format, cmd.OutOrStdout()); err != nil {
						return err
					}
				}
				return nil
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&formatName, "format", "table", "print results in this `FORMAT`: "+output.Names())
	return cmd
}

func printQuery(ctx context.Context, conn *scant.Conn, sql string, format output.Format, out io.Writer) error {
	rows, err := conn.Query(ctx, sql)
	if err != nil || rows.Schema() == nil {
		return err
	}
	if plan := rows.Plan(); plan != nil {
		return printPlan(plan.String(), out)
	}
	writer := format(out, rows.Schema())
	for batch, err := range rows.Batches() {
		if err != nil {
			return err
		}
		if err := writer.Write(batch); err != nil {
			return err
		}
	}
	return writer.Finish()
}

package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/output"
)

func newQueryCommand() *cobra.Command {
	var flags scriptFlags
	var formatName string
	options := terminalOptions()
	cmd := &cobra.Command{
		Use:   "query [flags] [SQL]",
		Short: "Run SQL and print the results",
		Long:  "Run one or more statements, given as an argument, with --file or on standard input.",
		Example: `  scant query "SELECT count(*) FROM 'trips.parquet'"
  scant query --attach shop=sqlite:shop.db --format csv "SELECT * FROM shop.orders LIMIT 5"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := output.Find(formatName, options)
			if err != nil {
				return err
			}
			if options.EscapeFormulas && !strings.EqualFold(formatName, "csv") {
				return errors.New("--escape-formulas is for CSV: add --format csv")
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
	cmd.Flags().BoolVar(&options.EscapeFormulas, "escape-formulas", false, "in CSV, put a ' before text that a spreadsheet would run as a formula")
	completeWith(cmd, "format", output.Formats...)
	return cmd
}

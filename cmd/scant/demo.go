package main

import (
	"github.com/spf13/cobra"

	"github.com/scant-sql/scant/internal/demo"
)

func newDemoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch three kinds of source do less work",
		Long: `Run a sampled join in SQLite, a limit on a REST API through Python, and a limit
on a Paimon table, each with and without pushdown. The data is built in.
The Python case needs an interpreter with pyarrow: python3, or SCANT_PYTHON.
If python3 is not one, that case says how to get one, and the others still run.`,
		Example: "  scant demo",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return demo.Run(cmd.Context(), cmd.OutOrStdout()) },
	}
}

package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/plantree"
)

var planFormats = []string{"text", "json", "html"}

func newExplainCommand() *cobra.Command {
	var flags scriptFlags
	var options scant.ExplainOptions
	var format string
	cmd := &cobra.Command{
		Use:   "explain [flags] [SQL]",
		Short: "Show what each source would do, and why the rest stays local",
		Long: `Show the plan of each query in the SQL, and of its last statement. Other
statements, such as SET and CREATE VIEW, are run so that later ones can use them.`,
		Example: `  scant explain --attach shop=sqlite:shop.db "SELECT * FROM shop.orders LIMIT 5"
  scant explain --attach shop=sqlite:shop.db --analyze --format html "FROM shop.orders" > plan.html`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if format = strings.ToLower(format); !slices.Contains(planFormats, format) {
				return fmt.Errorf("unknown format %q for a plan: choose from %s", format, strings.Join(planFormats, ", "))
			}
			out := cmd.OutOrStdout()
			return flags.withScript(cmd, args, func(conn *scant.Conn, statements []scant.Statement) error {
				var trees []*plantree.Tree
				err := explainScript(cmd.Context(), conn, statements, options, func(plan *scant.Plan) error {
					trees = append(trees, plan.Tree)
					switch {
					case format == "html":
						return nil // One page holds them all.
					case format == "json":
						return plan.Tree.WriteJSON(out)
					case len(trees) > 1:
						if _, err := io.WriteString(out, "\n"); err != nil {
							return err
						}
					}
					return printPlan(plan, out)
				})
				if err != nil || format != "html" {
					return err
				}
				return plantree.WriteHTML(out, trees...)
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&options.Analyze, "analyze", false, "run the query, and add each step's rows and each scan's bytes, requests and time")
	cmd.Flags().StringVar(&format, "format", "text", "print plans in this `FORMAT`: "+strings.Join(planFormats, ", "))
	completeWith(cmd, "format", planFormats...)
	return cmd
}

func explainScript(ctx context.Context, conn *scant.Conn, statements []scant.Statement, options scant.ExplainOptions, use func(*scant.Plan) error) error {
	for i, statement := range statements {
		if !statement.IsQuery && i < len(statements)-1 {
			if err := execute(ctx, conn, statement.SQL); err != nil {
				return err
			}
			continue
		}
		watched, stop := showProgress(ctx)
		plan, err := conn.Explain(watched, statement.SQL, options)
		stop()
		if err != nil {
			return err
		}
		if err := use(plan); err != nil {
			return err
		}
	}
	return nil
}

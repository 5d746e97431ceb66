package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/spf13/cobra"

	"github.com/scant-sql/scant"
)

// sparkProtocol is the version of the talk with pyspark_scant: a line of JSON in, and
// JSON or an Arrow stream out. The process stops if its input is closed before its work is done.
const sparkProtocol = 1

// A sparkRequest is one step of a Spark job.
type sparkRequest struct {
	Protocol int
	// Step is pin, plan or explain on the driver, and read in a task.
	Step string
	sparkSources

	SQL       string
	Pin       []byte
	TaskBytes int64

	Shared, Task []byte
	Threads      int
	MemoryBytes  int64
}

// A sparkAnswer has the fields of its step.
type sparkAnswer struct {
	// SQL is the query without its semicolon, and Schema an Arrow stream with no rows.
	SQL         string
	Schema, Pin []byte
	// MayCollate is set if text may compare otherwise than by its bytes.
	MayCollate bool

	Shared   []byte
	Tasks    [][]byte
	NotSplit string
	Plan     string
}

func newSparkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "spark",
		Short: "Plan or run a part of a Spark job, for the Python package",
		Example: `  # Spark runs "scant spark" by itself, for a read such as:
  spark.read.format("scant").option("attach", "p=paimon:DIR").load("p.orders")`,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			input := bufio.NewReader(cmd.InOrStdin())
			req, err := readSparkRequest(input)
			if err != nil {
				return err
			}
			ctx, stop := context.WithCancelCause(cmd.Context())
			defer stop(nil)
			go func() { // A worker that is killed cannot kill us, but its end of the pipe closes.
				_, _ = io.Copy(io.Discard, input)
				stop(errors.New("the Spark worker has gone"))
			}()
			setup, err := req.setup(cmd)
			if err != nil {
				return err
			}
			if req.Step == "read" {
				return req.read(ctx, setup, os.Stdout)
			}
			return setup.withConn(ctx, func(conn *scant.Conn) error {
				answer, err := req.plan(ctx, conn)
				if err != nil {
					return err
				}
				answer.MayCollate = setup.mayCollate(answer.SQL)
				return json.NewEncoder(cmd.OutOrStdout()).Encode(answer)
			})
		},
	}
}

func readSparkRequest(input *bufio.Reader) (*sparkRequest, error) {
	var req sparkRequest
	line, _ := input.ReadBytes('\n') // A line that is cut short is not JSON.
	switch err := json.Unmarshal(line, &req); {
	case req.Protocol != 0 && req.Protocol != sparkProtocol:
		return nil, fmt.Errorf("the Python package speaks protocol %d, and this binary %d: install both from one release", req.Protocol, sparkProtocol)
	case err != nil || req.Protocol == 0:
		return nil, errors.New(`this command is for the Python package: use spark.read.format("scant")`)
	}
	return &req, nil
}

func (r *sparkRequest) plan(ctx context.Context, conn *scant.Conn) (answer sparkAnswer, err error) {
	statements, err := conn.Split(ctx, r.SQL)
	if err != nil {
		return answer, err
	} else if len(statements) != 1 || !statements[0].IsQuery {
		return answer, errors.New("the option query takes one SELECT: give settings as set.NAME, and views in a config file")
	}
	answer.SQL = statements[0].SQL
	if r.Step == "pin" {
		var schema *arrow.Schema
		if answer.Pin, schema, err = conn.Pin(ctx, answer.SQL); err == nil {
			answer.Schema, err = schemaBytes(schema)
		}
		return answer, err
	}
	job, err := conn.PlanJob(ctx, answer.SQL, scant.JobOptions{Pin: r.Pin, TaskBytes: r.TaskBytes})
	if err != nil {
		return answer, err
	}
	answer.Shared, answer.Tasks, answer.NotSplit = job.Shared, job.Tasks, job.NotSplit
	if r.Step == "explain" {
		plan, err := conn.Explain(ctx, answer.SQL, scant.ExplainOptions{})
		if err != nil {
			return answer, err
		}
		answer.Plan = plan.String()
	}
	return answer, nil
}

func schemaBytes(schema *arrow.Schema) ([]byte, error) {
	if schema == nil {
		return nil, errors.New("the query's columns depend on its rows, and Spark must know them first: give a PIVOT its IN list")
	}
	var data bytes.Buffer
	err := ipc.NewWriter(&data, ipc.WithSchema(schema)).Close()
	return data.Bytes(), err
}

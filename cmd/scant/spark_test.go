package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/scant-sql/scant/internal/javatest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
)

// sparkPython returns an interpreter that can start Spark.
func sparkPython(t *testing.T) string {
	python := scantest.Root(".build", "venv-pyspark", "bin", "python")
	scantest.NeedPrograms(t, python, "java")
	return python
}

// TestSpark runs testdata/spark on a cluster of two executors. SCANT_SPARK_TESTS picks some, as pytest's -k does.
func TestSpark(t *testing.T) {
	t.Parallel()
	python, client := sparkPython(t), scantest.Root(".build", "venv-connect", "bin", "python")
	scantest.NeedPrograms(t, client)
	setup, err := os.ReadFile("testdata/spark/postgres.sql")
	if err != nil {
		t.Fatal(err)
	}
	database := pgtest.Database(t, string(setup))
	cmd := exec.CommandContext(t.Context(), python, "-m", "pytest", "-q", "--tb=short", "--capture=sys", "-p", "no:cacheprovider",
		"-k", os.Getenv("SCANT_SPARK_TESTS"), "testdata/spark")
	cmd.Env = append(os.Environ(), "PYTHONPATH="+scantest.Root("python"), "PYTHONDONTWRITEBYTECODE=1", "AWS_EC2_METADATA_DISABLED=true",
		"CONNECT_PYTHON="+client, "SOURCE_URL="+database, "BUCKETED_TABLE="+javatest.Tables(t, "BenchTable", "1000000", "2"))
	output, err := cmd.CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Fatal(err)
	}

	if os.Getenv("SCANT_SPARK_TESTS") != "" {
		return
	}
	if notice := "scant: this read runs as one task: PostgreSQL runs its join"; !strings.Contains(string(output), notice) {
		t.Errorf("the driver never said %q", notice)
	}
	// What the tests pushed, as the server saw it.
	statements := strings.Join(pgtest.Statements(t, database), "\n")
	for _, want := range []string{`"id" >= `, `"id" = 4301`, `"id" = 4302`, "TABLESAMPLE BERNOULLI", "GROUP BY"} {
		if !strings.Contains(statements, want) {
			t.Errorf("PostgreSQL never saw %s", want)
		}
	}
}

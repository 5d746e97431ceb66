package main

import (
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/s3test"
	"github.com/scant-sql/scant/internal/scantest"
)

// canary stands for every password and key. It is in lower case, as some messages fold names.
const canary = "canary7x"

// succeeded matches the output of explain, verify and check.
const succeeded = "PushedLimit|SAME|rows read"

// leakySource quotes its options in the ways that libraries do, and shows its process's arguments.
const leakySource = `
import json, sys
from urllib.parse import urlsplit
from pyspark.sql.datasource import DataSource, DataSourceReader

class t(DataSource):
    def schema(self): return "id long, arguments string"
    def reader(self, schema): return Reader(dict(self.options))

class Reader(DataSourceReader):
    def __init__(self, options): self.options = options
    def pushLimit(self, limit): return True
    def read(self, partition):
        if "headers" in self.options:
            raise ValueError("bad token " + json.loads(self.options["headers"])["Authorization"].split()[1])
        if "url" in self.options:
            parts = urlsplit(self.options["url"])
            raise ValueError(f"cannot reach {parts.netloc} for {parts.query}")
        if "fail" in self.options:
            raise ValueError(self.options)
        yield 1, " ".join(sys.orig_argv)
`

// TestNoOutputHoldsASecret gives each source its secrets in each way, rightly and wrongly.
func TestNoOutputHoldsASecret(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("SCANT_PYTHON", scantest.Python(t))
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("leaky.py", leakySource)
	bucket := s3test.New(t)
	bucket.Upload("t", os.DirFS(scantest.Root("sources", "paimon", "testdata", "default.db", "compacted")))
	const table = "CREATE TABLE t AS SELECT 1 AS id"
	pg, my := pgtest.Database(t, table), mysqltest.MySQL.Database(t, table).URL
	secrets := []string{canary, bucket.Secret}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	closed := listener.Addr().String()
	_ = listener.Close()

	// run checks for the pattern want too, which shows that the command got as far as it was meant to.
	run := func(want string, env []string, args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "scant", append(args, "--log-level=debug")...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
		output, _ := cmd.CombinedOutput()
		for _, secret := range secrets {
			if strings.Contains(string(output), secret) {
				t.Errorf("%q %q shows a secret:\n%.600s", env, args, output)
			}
		}
		if !regexp.MustCompile(want).Match(output) {
			t.Errorf("%q %q lacks %q:\n%.600s", env, args, want, output)
		}
	}
	read := func(want, address string, env ...string) {
		t.Helper()
		run(want, env, "query", "--attach", "s="+address, "SHOW ALL TABLES; FROM s.t")
	}
	everyCommand := func(want, address, table string) {
		t.Helper()
		for _, args := range [][]string{{"explain", "--analyze"}, {"verify"}} {
			run(want, nil, append(args, "--attach", "s="+address, "FROM "+table+" LIMIT 1")...)
		}
		run(want, nil, "check", "--max-probes=3", "--attach", "s="+address, table)
	}

	for _, address := range []string{pg, my} {
		parsed, _ := url.Parse(address)
		password, _ := parsed.User.Password()
		secrets = append(secrets, password)
		fill := strings.NewReplacer("URL", parsed.Scheme+"://", "USER", parsed.User.Username(), "HOST", parsed.Host, "CLOSED", closed,
			"/DB", parsed.Path, "SECRET", canary).Replace
		everyCommand(succeeded, address, "s.t")
		everyCommand("refused the connection", fill("URLUSER:SECRET@HOST/DB"), "s.t")
		read("cannot connect", fill("URLUSER:SECRET@CLOSED/DB"))
		read("refused the connection", fill("URLUSER@HOST/DB"), "PGPASSWORD="+canary, "MYSQL_PWD="+canary)
		for _, malformed := range []string{
			"URLUSER:a@SECRET/b@HOST/DB", "URLUSER:a@SECRET?b=c@HOST/DB", "URLUSER:1/SECRET?a=b@HOST/DB", "URLUSER:SECRET/DB",
			"URLHOST?user=USER&password=SECRET@CLOSED", "URLUSER:a@HOST/DB;password=SECRET", "URLUSER:a@HOST/DB password=SECRET",
			"URLHOST/DB?user=USER%3Bpassword=SECRET", "URLUSER%3ASECRET@HOST/DB", "URLUSER:a@HOST/DB&pwd=SECRET", "jdbc:URLUSER:SECRET@HOST",
		} {
			read("source", fill(malformed))
		}
	}
	read("does not know one of", pg+"&"+canary+"=1")
	read("does not know one of", pg+"&statement_timeout=1%3Bpassword%3D"+canary)
	read("inside another value", strings.Split(pg, "/test_")[0], "PGDATABASE=postgres://me:"+canary+"@host/db")
	write(".my.cnf", "[client]\nuser = me password="+canary)
	read("inside another value", "mysql://"+closed)

	everyCommand(succeeded, "paimon:"+bucket.URL("t"), "s.t")
	for _, variable := range []string{"AWS_SECRET_ACCESS_KEY", "AWS_ACCESS_KEY_ID"} {
		read("credentials", "paimon:"+bucket.URL("t"), variable+"="+canary, "AWS_SESSION_TOKEN="+canary)
	}
	for _, address := range []string{
		"paimon:s3://key:SECRET@bucket/t", "paimon:s3://bucket/t?secret_key=SECRET", "paimon:s3://bucket/t?endpoint=http://key:SECRET@" + closed,
		"paimon:s3:key:SECRET@bucket", "sqlite://:SECRET@/file.db", "sqlite:file.db?_auth_pass=SECRET", "python:https://me:SECRET@host/a.py",
	} {
		read("source", strings.ReplaceAll(address, "SECRET", canary))
	}

	everyCommand(succeeded, "python:leaky.py", "s.t(token := '"+canary+"')")
	everyCommand("ValueError", "python:leaky.py", `s.t(fail := 1, token := 'a\"''`+canary+"')")
	everyCommand("bad token", "python:leaky.py", "s.t(headers := {'Authorization': 'Bearer "+canary+"'})")
	everyCommand("cannot reach", "python:leaky.py", "s.t(url := 'http://me:%40"+canary+"@host/?key=%2B"+canary+"')")
	everyCommand("yntax", "python:leaky.py", "s.t(1 token := '"+canary+"')")
	run("-u -c", nil, "query", "--format=csv", "--attach", "pg="+pg, "--attach", "s=python:leaky.py", "FROM s.t(token := '"+canary+"')")

	for _, sql := range []string{
		"CREATE SECRET (TYPE http, BEARER_TOKEN '%s'); FROM duckdb_secrets(); FROM nothing", "CREATE SECRET (TYPE s3 SECRET '%s')",
		"CREATE SECRET (TYPE http, '%s')", "SET s3_secret_access_key '%s'", "FROM 'http://me:%s@" + closed + "/a.csv'",
	} {
		run("Error", nil, "query", strings.Replace(sql, "%s", canary, 1))
	}
	misplaced := "postgres://me:" + canary + "@" + closed
	for _, line := range []string{"s = " + misplaced, `s = "` + misplaced, `"` + misplaced + `" = 1`, `s = {password = "` + canary + `"}`} {
		write("bad.toml", "[sources]\n"+line+"\n")
		run("bad.toml", nil, "query", "--config", "bad.toml", "SELECT 1")
	}
	for _, args := range [][]string{
		{misplaced}, {"query", misplaced}, {"query", "-attach=s=" + misplaced}, {"query", "-f", misplaced},
		{"query", "--format", misplaced, "SELECT 1"}, {"query", "--set", "s=" + misplaced, "SELECT 1"}, {"check", "--attach", "s=" + pg, misplaced},
	} {
		run("", nil, args...)
	}
}

package paimon_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/javatest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
)

// metadataTables is the warehouse that MetadataTables.java writes.
func metadataTables(t testing.TB, elem ...string) string {
	t.Helper()
	return filepath.Join(javatest.Tables(t, "MetadataTables"), filepath.Join(elem...))
}

// request takes options as NAME=VALUE.
func request(name string, options ...string) connector.TableRequest {
	req := table("", name)
	req.Options = make(map[string]string)
	for _, option := range options {
		key, value, _ := strings.Cut(option, "=")
		req.Options[key] = value
	}
	return req
}

func scanIn(t testing.TB, session connector.Session, name string, options ...string) connector.Scan {
	t.Helper()
	scan, err := session.Table(t.Context(), request(name, options...))
	check(t, err)
	return scan
}

func metadataTable(t testing.TB, name string) connector.Scan {
	t.Helper()
	return scanIn(t, scantest.Begin(t, paimon.New(metadataTables(t))), name)
}

// readsAsJava also checks that the scan has just the columns that Java gave.
func readsAsJava(t testing.TB, scan connector.Scan, expected string) {
	t.Helper()
	path := metadataTables(t, "expected", expected+".jsonl")
	data, err := os.ReadFile(path)
	check(t, err)
	var first map[string]any
	check(t, json.NewDecoder(strings.NewReader(string(data))).Decode(&first))
	for _, field := range scan.Schema().Fields() {
		if _, found := first[field.Name]; !found || len(first) != scan.Schema().NumFields() {
			t.Fatalf("%s has the columns %s, but Java gave %v", expected, scan.Schema(), first)
		}
	}
	sameRows(t, canonicalRows(t, scan), expectedRows(t, path, scan.Schema()))
}

func TestTablesAndSystemTablesAreThoseOfJava(t *testing.T) {
	files, err := os.ReadDir(metadataTables(t, "expected"))
	check(t, err)
	for _, file := range files {
		if name := strings.TrimSuffix(file.Name(), ".jsonl"); !strings.Contains(name, "@") {
			t.Run(name, func(t *testing.T) { readsAsJava(t, metadataTable(t, name), name) })
		}
	}
}

func TestTimeTravelIsThatOfJava(t *testing.T) {
	session := scantest.Begin(t, paimon.New(metadataTables(t)))
	asOf := func(name string, at connector.AsOf) connector.Scan {
		scan, err := session.(connector.Historian).TableAsOf(t.Context(), request(name), at)
		check(t, err)
		return scan
	}
	// Each snapshot's audit log and files have a schema of their own too.
	for _, suffix := range []string{"", "$audit_log", "$files"} {
		name := "history" + suffix
		readsAsJava(t, scanIn(t, session, name, "tag=first"), "history@first"+suffix)
		readsAsJava(t, scanIn(t, session, name, "branch=fix"), "history$branch_fix"+suffix)
		readsAsJava(t, scanIn(t, session, "history$branch_main"+suffix), name)
		readsAsJava(t, scanIn(t, session, "history$branch_fix"+suffix, "tag=first"), "history@first"+suffix)
		readsAsJava(t, asOf(name, connector.AsOf{Version: "first"}), "history@first"+suffix)
		readsAsJava(t, asOf(name, connector.AsOf{Version: "3"}), "history@3"+suffix)
		// A tag named 4 hides snapshot 4.
		readsAsJava(t, asOf(name, connector.AsOf{Version: "4"}), "history@version4"+suffix)
		for id := 2; id <= 5; id++ {
			readsAsJava(t, scanIn(t, session, name, fmt.Sprint("snapshot=", id)), fmt.Sprint("history@", id, suffix))
		}
	}
	for id := 2; id <= 5; id++ {
		data, err := os.ReadFile(metadataTables(t, "default.db", "history", "snapshot", fmt.Sprint("snapshot-", id)))
		check(t, err)
		var snapshot struct{ TimeMillis int64 }
		check(t, json.Unmarshal(data, &snapshot))
		at := time.UnixMilli(snapshot.TimeMillis)
		readsAsJava(t, asOf("history", connector.AsOf{Time: at}), fmt.Sprint("history@", id))
		if id > 2 {
			readsAsJava(t, asOf("history", connector.AsOf{Time: at.Add(-time.Microsecond)}), fmt.Sprint("history@", id-1))
		}
	}
}

func TestWrongRequestsSayWhatToDo(t *testing.T) {
	session := scantest.Begin(t, paimon.New(metadataTables(t)))
	for text, want := range map[string]string{
		"history snapshot=1":             "there is no snapshot 1: choose one from 2 to 5",
		"history snapshot=6":             "there is no snapshot 6",
		"history snapshot=first":         "give a whole number",
		"history tag=3":                  `there is no tag "3"`,
		"history tag=x/../tag-first":     "there is no tag",
		"history tag=":                   "tag is empty",
		"history tag=first snapshot=2":   "keep one",
		"history branch=none":            `there is no branch "none"`,
		"history branch=x/../branch-fix": "there is no branch",
		"history$branch_fix branch=fix":  "keep one",
		"history$branch_fix snapshot=3":  "choose one from 1 to 2",
		"history version=2":              `there is no option "version"`,
		"history$binlog":                 "the system table $binlog is not supported",
		"history$files$branch_fix":       "is not supported",
	} {
		words := strings.Fields(text)
		_, err := session.Table(t.Context(), request(words[0], words[1:]...))
		wantError(t, err, want, "default."+words[0])
	}
	_, err := session.(connector.Historian).TableAsOf(t.Context(), request("history"), connector.AsOf{Time: time.Unix(0, 0)})
	wantError(t, err, "no snapshot is as old as 1970-01-01 00:00:00.000 UTC")
	for _, name := range []string{"absent$files", "absent$branch_fix"} {
		if _, err := session.Table(t.Context(), request(name)); !errors.Is(err, connector.ErrNoTable) {
			t.Errorf("%s: got %v, want ErrNoTable", name, err)
		}
	}
}

func TestSessionKeepsItsSnapshotWhileJavaCommitsAndCompacts(t *testing.T) {
	metadataTables(t) // skips the test where there is no Java
	dir := filepath.Join(t.TempDir(), "live")
	writer := exec.CommandContext(t.Context(), scantest.Root("scripts", "paimon-writer.sh"), "LiveWriter", dir, "12")
	writer.Env, writer.Stderr = append(os.Environ(), "JAVA_OPTS=-XX:TieredStopAtLevel=1"), os.Stderr
	output, err := writer.StdoutPipe()
	check(t, err)
	check(t, writer.Start())

	// Each session starts while the writer runs, and is read both at once and when it has finished.
	type view struct {
		session connector.Session
		rounds  []string
	}
	var views []view
	roundsIn := func(scan connector.Scan) []string { return scantest.Rows(t, project(t, scan, "round")) }
	for lines := bufio.NewScanner(output); lines.Scan(); {
		session := scantest.Begin(t, paimon.New(dir))
		views = append(views, view{session, roundsIn(scanIn(t, session, "live"))})
	}
	check(t, writer.Wait())

	for _, v := range views {
		sameRows(t, v.rounds, slices.Repeat(v.rounds[:1], 100))
		scan := scanIn(t, v.session, "live")
		sameRows(t, roundsIn(scan), v.rounds)
		sameRows(t, roundsIn(scanIn(t, v.session, "live$audit_log")), v.rounds)
		id := detail(scan, "Snapshot")
		if ids := scantest.Rows(t, scanIn(t, v.session, "live$snapshots")); strconv.Itoa(len(ids)) != id {
			t.Errorf("a session of snapshot %s lists %d snapshots", id, len(ids))
		}
		fixed := scanIn(t, scantest.Begin(t, paimon.New(dir)), "live$files", "snapshot="+id)
		sameRows(t, scantest.Rows(t, scanIn(t, v.session, "live$files")), scantest.Rows(t, fixed))
	}
	kinds := strings.Join(scantest.Rows(t, scanIn(t, views[len(views)-1].session, "live$snapshots")), "")
	if first, last := views[0].rounds[0], views[len(views)-1].rounds[0]; first == last || last != "12" || !strings.Contains(kinds, "COMPACT") {
		t.Errorf("the sessions saw rounds %s to %s, or no compaction", first, last)
	}
}

package files_test

import (
	"context"
	"fmt"
	"log"
	"testing"
	"testing/fstest"
	"time"

	"example.com/files"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connectortest"
)

// tree has 600 files in six folders, some of whose names begin alike.
func tree() fstest.MapFS {
	folders := []string{"logs", "logs/old", "logs2", "Logs", "src", "süd_100%"}
	tree := fstest.MapFS{}
	for i := range 600 {
		name := fmt.Sprintf("%s/%d.txt", folders[i%len(folders)], i)
		tree[name] = &fstest.MapFile{Data: make([]byte, i%50), ModTime: time.Unix(int64(i)*3600, 0)}
	}
	return tree
}

func TestContract(t *testing.T) {
	connectortest.Run(t, files.New(tree()), connectortest.Options{})
}

func Example() {
	engine, err := scant.Open(scant.Options{})
	check(err)
	defer func() { check(engine.Close()) }()
	check(engine.Attach("disk", files.New(tree())))
	conn, err := engine.Connect()
	check(err)

	for _, query := range []string{"FROM disk.files", "FROM disk.files WHERE path LIKE 'logs/old/%'", "FROM disk.files LIMIT 5"} {
		plan, err := conn.Explain(context.Background(), query, scant.ExplainOptions{Analyze: true})
		check(err)
		fmt.Printf("%s: %d files, %d folders\n", query, plan.Scans[0].Rows, plan.Scans[0].Requests)
	}
	// Output:
	// FROM disk.files: 600 files, 7 folders
	// FROM disk.files WHERE path LIKE 'logs/old/%': 100 files, 3 folders
	// FROM disk.files LIMIT 5: 5 files, 2 folders
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Publish writes docs/performance.md, its chart and the README's figures from bench/results.json.
// The page's words are in performance.md.tmpl. Run it with `make bench-page`.
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/scant-sql/scant/bench/score"
)

func main() {
	log.SetFlags(0)
	results := flag.String("results", score.File, "the file of results")
	to := flag.String("to", ".", "the folder to write to")
	flag.Parse()
	if err := publish(*results, *to); err != nil {
		log.Fatal(err)
	}
}

func publish(file, to string) error {
	results, err := score.Load(file)
	if err != nil {
		return err
	}
	readme, err := os.ReadFile(readmeFile)
	if err != nil {
		return err
	}
	files, err := generate(results, string(readme))
	if err != nil {
		return err
	}
	for name, text := range files {
		path := filepath.Join(to, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

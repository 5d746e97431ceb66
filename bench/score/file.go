package score

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// File is where the results are kept, from the repository's root.
const File = "bench/results.json"

// Results are the latest of each workload, by its name.
type Results map[string]*Result

// Load reads the results in a file.
func Load(path string) (Results, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	results := Results{}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&results); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return results, nil
}

// Save replaces one workload's result in a file, and leaves the others.
func Save(path, workload string, result *Result) error {
	results, err := Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		results = Results{}
	} else if err != nil {
		return err
	}
	results[workload] = result
	text, err := json.MarshalIndent(results, "", "\t")
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".partial", append(text, '\n'), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".partial", path)
}

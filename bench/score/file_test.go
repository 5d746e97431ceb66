package score

import (
	"path/filepath"
	"testing"
)

func TestSavingAWorkloadKeepsTheOthers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.json")
	for i, name := range []string{"keys", "join", "keys"} {
		if err := Save(path, name, &Result{Seconds: 1 + i}); err != nil {
			t.Fatal(err)
		}
	}
	results, err := Load(path)
	if err != nil || len(results) != 2 || results["join"].Seconds != 2 || results["keys"].Seconds != 3 {
		t.Errorf("got %v, %v", results, err)
	}
}

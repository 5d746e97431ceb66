// Package javatest gives tests the tables that Java Paimon writes.
package javatest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/scant-sql/scant/internal/scantest"
)

// Tables runs a class of tools/paimon-writer with a new folder as its first
// argument, and returns that folder. The folder is kept under .build until the
// Java sources change, and other tests share it: copy a table before changing it.
func Tables(t testing.TB, class string, args ...string) string {
	t.Helper()
	scantest.NeedPrograms(t, "java", "javac", "mvn")
	folder, err := cached(class, args)
	if err != nil {
		t.Fatalf("scripts/paimon-writer.sh %s DIR %q: %v", class, args, err)
	}
	return folder
}

func cached(class string, args []string) (string, error) {
	version, err := hashSources()
	if err != nil {
		return "", err
	}
	argsHash := sha256.Sum256(fmt.Appendf(nil, "%q", args))
	folder := scantest.Root(".build", "paimon-tables", fmt.Sprintf("%s-%x", class, argsHash[:6]))
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return "", err
	}

	// The stamp names the sources that wrote the folder, and is its lock too.
	stamp, err := os.OpenFile(folder+".stamp", os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return "", err
	}
	defer func() { _ = stamp.Close() }()
	if err := syscall.Flock(int(stamp.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	if written, _ := os.ReadFile(stamp.Name()); string(written) == version {
		if _, err := os.Stat(folder); err == nil {
			return folder, nil
		}
	}
	if err := stamp.Truncate(0); err != nil {
		return "", err
	}
	if err := write(folder, class, args); err != nil {
		return "", err
	}
	_, err = stamp.WriteString(version)
	return folder, err
}

func write(folder, class string, args []string) error {
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	command := exec.Command(scantest.Root("scripts", "paimon-writer.sh"), append([]string{class, folder}, args...)...)
	// Small tables are written before the optimising compiler would pay for itself.
	command.Env = append(os.Environ(), "JAVA_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

func hashSources() (string, error) {
	hash, project := sha256.New(), os.DirFS(scantest.Root("tools", "paimon-writer"))
	err := fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(project, name)
		hash.Write(fmt.Appendf(nil, "%q %q\n", name, text))
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

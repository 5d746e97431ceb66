package storage

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// disk is the local file system.
type disk struct{ external *s3Store }

func (disk) readAll(_ context.Context, name string) ([]byte, error) { return os.ReadFile(name) }

func (disk) open(_ context.Context, name string, size int64) (File, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil {
		err = CheckSize(info.Size(), size)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (disk) names(_ context.Context, folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

func (d disk) list(ctx context.Context, folder string) ([]Entry, error) {
	names, err := d.names(ctx, folder)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(names))
	for _, name := range names {
		name := filepath.Join(folder, name)
		info, err := os.Stat(name)
		if IsAbsent(err) {
			// A broken link stays in the list, so that reading it fails by name.
			info, err = os.Lstat(name)
		}
		switch {
		case IsAbsent(err): // A writer has just removed it.
		case err != nil:
			return nil, err
		case info.IsDir():
			entries = append(entries, Entry{Name: info.Name(), IsDir: true})
		default:
			entries = append(entries, Entry{Name: info.Name(), Size: info.Size()})
		}
	}
	return entries, nil
}

func (disk) describe(name string) string { return filepath.FromSlash(name) }

func (d disk) s3() *s3Store { return d.external }

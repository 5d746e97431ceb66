package outfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
)

// staged is a file or folder that is written in a hidden folder on the same file system.
type staged struct {
	target, hidden, name string
	existing             Existing
	// moves are those made so far, to be undone if a later one fails.
	moves [][2]string
	// kept is set if the hidden folder holds old files that could not be put back.
	kept bool
}

func newStaged(target, name string, options Options) (Target, error) {
	if name == "." || name == ".." || os.IsPathSeparator(name[0]) {
		name = "folder"
	}
	s := &staged{target: target, name: name, existing: options.Existing}
	if err := s.check(options.Folder); err != nil {
		return nil, cause(err)
	}
	err := s.hide()
	if err == nil {
		err = os.Mkdir(filepath.Dir(s.Path()), 0o777)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("it is written in a new hidden folder first, and that failed: %w", cause(err)), s.Close())
	}
	return s, nil
}

// hide makes the hidden folder beside the target, where no reader of the target meets
// it. A target that is a mount point, or in a folder that is not ours, gets it inside.
func (s *staged) hide() (err error) {
	const prefix = ".scant-export-"
	if info, statErr := os.Stat(s.target); statErr != nil || !info.IsDir() {
		s.hidden, err = os.MkdirTemp(filepath.Dir(s.target), prefix)
		return err
	}
	if s.hidden, err = os.MkdirTemp(s.target, prefix); err != nil {
		return err
	}
	if beside := filepath.Join(filepath.Dir(s.target), filepath.Base(s.hidden)); os.Rename(s.hidden, beside) == nil {
		s.hidden = beside
	}
	return nil
}

// check refuses to replace what the user has not asked to replace.
func (s *staged) check(folder bool) error {
	info, err := os.Stat(s.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir() && !folder:
		return errors.New("it is a folder: name a file in it")
	case info.IsDir():
		entries, err := s.oldEntries()
		if len(entries) > 0 && s.existing == Refuse {
			return errors.New("the folder is not empty: add OVERWRITE to replace all that it holds, or APPEND to add files")
		}
		return err
	case folder && s.existing != Replace:
		return errors.New("it is a file, and this export makes a folder: add OVERWRITE to replace it")
	}
	// A rename would replace even a file that is read-only.
	file, err := os.OpenFile(s.target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

func (s *staged) oldEntries() ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(s.target)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == filepath.Base(s.hidden) }), err
}

func (s *staged) Path() string { return filepath.Join(s.hidden, "new", s.name) }

func (s *staged) Start(context.Context, func(error)) error { return nil }

func (s *staged) Finish() error {
	info, err := os.Stat(s.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil // WRITE_EMPTY_FILE was off, and there were no rows.
	}
	if err == nil {
		err = s.check(info.IsDir())
	}
	if err == nil {
		err = filepath.WalkDir(s.Path(), flush)
	}
	switch {
	case err != nil:
	case info.IsDir():
		err = s.placeFolder()
	default:
		inherit(s.Path(), s.target)
		err = os.Rename(s.Path(), s.target)
	}
	return cause(err)
}

// flush keeps a crash from leaving an empty file where the old one was.
func flush(path string, entry fs.DirEntry, err error) error {
	if err != nil || entry.IsDir() {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// inherit gives a new file the owner and mode of the one that it replaces, as far as the system lets it.
func inherit(fresh, old string) {
	info, err := os.Stat(old)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && os.Chown(fresh, int(owner.Uid), int(owner.Gid)) != nil {
		_ = os.Chown(fresh, -1, int(owner.Gid))
	}
	_ = os.Chmod(fresh, info.Mode().Perm())
}

// placeFolder keeps a folder that exists, with its mode and whatever is mounted on it or working in it.
func (s *staged) placeFolder() (err error) {
	defer func() {
		if err != nil {
			err = errors.Join(cause(err), s.undo())
		}
	}()
	if info, err := os.Stat(s.target); err == nil && info.IsDir() && s.existing == Replace {
		entries, err := s.oldEntries()
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := s.setAside(filepath.Join(s.target, entry.Name())); err != nil {
				return err
			}
		}
	}
	return s.merge(s.Path(), s.target)
}

func (s *staged) merge(from, to string) error {
	old, err := os.Stat(to)
	if errors.Is(err, fs.ErrNotExist) {
		return s.move(from, to)
	} else if err != nil {
		return err
	}
	entries, err := os.ReadDir(from)
	switch isFolder := err == nil; {
	case isFolder != old.IsDir() && to != s.target:
		return fmt.Errorf("%s is in the way: remove it, or add OVERWRITE", to)
	case !old.IsDir():
		if !isFolder {
			inherit(from, to)
		}
		if err := s.setAside(to); err != nil {
			return err
		}
		return s.move(from, to)
	}
	for _, entry := range entries {
		if err := s.merge(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return err
}

func (s *staged) setAside(path string) error {
	return s.move(path, filepath.Join(s.hidden, strconv.Itoa(len(s.moves))+"-old"))
}

func (s *staged) move(from, to string) error {
	err := os.Rename(from, to)
	if err == nil {
		s.moves = append(s.moves, [2]string{from, to})
	}
	return err
}

func (s *staged) undo() error {
	for _, move := range slices.Backward(s.moves) {
		if err := os.Rename(move[1], move[0]); err != nil {
			s.kept = true
			return fmt.Errorf("the old files are in %s, as they could not be put back: %s", s.hidden, cause(err).Error())
		}
	}
	return nil
}

func (s *staged) Close() error {
	if s.kept {
		return nil
	}
	return os.RemoveAll(s.hidden)
}

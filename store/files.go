package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/mcpknock/mcpknock/internal/fault"
)

const (
	privateMode fs.FileMode = 0o600
	folderMode  fs.FileMode = 0o700
	// keepMode keeps the permissions that the user gave a file.
	keepMode fs.FileMode = 0
	// quickly means nothing to a regular file, but spares package os four system
	// calls in finding that out. It is for the files that every call opens.
	quickly = syscall.O_NONBLOCK
)

// readFile takes a missing file for an empty one.
func readFile(path string) (data []byte, err error) {
	err = patiently(func() error {
		f, err := os.OpenFile(path, os.O_RDONLY|quickly, 0)
		if err != nil {
			return err
		}
		defer f.Close()
		data, err = io.ReadAll(f)
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.File("read", path, err)
	}
	return data, nil
}

// saveFile replaces a file that people care about: durably, through a symbolic
// link, and not if it was made read-only. Its caller holds a lock.
func saveFile(path string, data []byte, mode fs.FileMode) error {
	target := followLinks(path)
	mode, err := writableMode(target, mode)
	if err == nil {
		err = replaceFile(target, data, mode, true)
	}
	if err != nil {
		return fault.File("write", path, err)
	}
	if dir, err := os.Open(filepath.Dir(target)); err == nil {
		_ = dir.Sync() // Windows and some file systems cannot, and the file is in place
		_ = dir.Close()
	}
	return nil
}

// writableMode asks the file itself, since a rename asks only its folder.
func writableMode(path string, mode fs.FileMode) (fs.FileMode, error) {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return privateMode, nil
	}
	if err != nil {
		return 0, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil || mode != keepMode {
		return mode, err
	}
	return info.Mode().Perm(), nil
}

// followLinks also follows a link to a file that does not exist yet.
func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	target, err := os.Readlink(path)
	switch {
	case err != nil:
		return path
	case filepath.IsAbs(target):
		return target
	default:
		return filepath.Join(followLinks(filepath.Dir(path)), target)
	}
}

// swapFile replaces one of the store's own files, without waiting for the disk.
// Its caller holds a lock.
func swapFile(path string, data []byte) error {
	if err := replaceFile(path, data, privateMode, false); err != nil {
		return fault.File("write", path, err)
	}
	return nil
}

// replaceFile always uses the same temporary name, so that whatever a killed
// writer left there, secrets included, goes with the next write.
func replaceFile(path string, data []byte, mode fs.FileMode, durable bool) error {
	temporary := temporaryName(path)
	var f *os.File
	err := inFolder(path, func() (err error) {
		f, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, privateMode)
		return err
	})
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil && durable {
		_ = f.Chmod(mode) // a file system without permissions refuses
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = patiently(func() error { return os.Rename(temporary, path) })
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

func temporaryName(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".new")
}

// inFolder makes the folder of path only once create has missed it, which keeps
// that cost off every later call.
func inFolder(path string, create func() error) error {
	if err := create(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return err
	}
	return create()
}

// patiently repeats op for a moment on Windows, where a file cannot be replaced
// while another process reads it, nor read while it is being replaced.
func patiently(op func() error) error {
	err := op()
	for wait := time.Millisecond; runtime.GOOS == "windows" && wait < time.Second; wait *= 2 {
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			break
		}
		time.Sleep(wait)
		err = op()
	}
	return err
}

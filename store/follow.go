package store

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/mcpknock/mcpknock/internal/fault"
)

// Follower reads the journal as it grows. It is safe for concurrent use.
type Follower struct {
	journal *journal

	mu      sync.Mutex
	closed  bool
	segment int
	// read is the end of the last whole line, and seen that of the last byte.
	read, seen int64
}

// Follow starts at the oldest entry that is kept, or at the next to be written.
func (s *Store) Follow(fromStart bool) *Follower {
	f := &Follower{journal: s.journal}
	if fromStart {
		return f
	}
	if numbers, _ := s.journal.segments(); len(numbers) > 0 { // Next reports a failure
		f.segment = numbers[len(numbers)-1]
		if info, err := os.Stat(s.journal.path(f.segment)); err == nil {
			f.read, f.seen = info.Size(), info.Size()
		}
	}
	return f
}

// Next returns the entries written since it was last called, without waiting.
// When there are none it costs one stat.
func (f *Follower) Next() ([]Entry, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, nil
	}
	info, err := os.Stat(f.journal.path(f.segment))
	switch {
	case err != nil || info.Size() < f.seen:
		// It was rotated away, or the user cleared the journal: all that is left is new.
		f.segment, f.read, f.seen = 0, 0, 0
	case info.Size() >= f.journal.full:
	case info.Size() == f.seen:
		return nil, nil
	}
	// Listing comes before reading: a segment with a successor is complete.
	numbers, err := f.journal.segments()
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, n := range slices.DeleteFunc(numbers, func(n int) bool { return n < f.segment }) {
		if n != f.segment {
			f.segment, f.read, f.seen = n, 0, 0
		}
		if entries, err = f.drain(entries); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return entries, fault.File("read", f.journal.path(n), err)
		}
	}
	return entries, nil
}

// drain appends the whole lines that are left in the segment.
func (f *Follower) drain(entries []Entry) ([]Entry, error) {
	file, err := os.Open(f.journal.path(f.segment))
	if err != nil {
		return entries, err
	}
	defer func() { _ = file.Close() }()
	if _, err := file.Seek(f.read, io.SeekStart); err != nil {
		return entries, err
	}
	data, err := io.ReadAll(file)
	if err != nil {
		return entries, err
	}
	whole := data[:bytes.LastIndexByte(data, '\n')+1]
	f.read, f.seen = f.read+int64(len(whole)), f.read+int64(len(data))
	for line := range bytes.Lines(whole) {
		if e, ok := parseEntry(line); ok {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// Close makes Next return nothing from now on.
func (f *Follower) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
}

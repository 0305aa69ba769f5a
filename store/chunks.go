package store

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zalando/go-keyring"
)

// An item holds 2,560 bytes on Windows and about 3,000 on macOS.
const chunkSize = 2000

// chunks keeps a text of any length in a keychain, which can only replace one
// small item at a time.
//
// The item named ID is the head. The rest of the text is in one of two
// generations, ID.1, ID.2, … or ID.b1, ID.b2, …: a writer fills the one that is
// not in use and then replaces the head, which is the moment of change. A
// generation is written upwards and deleted downwards, so whatever a killed
// process leaves of one has no gap, and can be found without a list.
type chunks struct {
	items keyringItems
	id    string
	// abandoned fails once the caller has given up, and with that its lock.
	abandoned func() error
}

type generation string

const firstGeneration, secondGeneration generation = "", "b"

func (g generation) other() generation {
	if g == firstGeneration {
		return secondGeneration
	}
	return firstGeneration
}

// headItem is stored as COUNT.GENERATION.DIGEST:CHUNK. The digest, of the whole
// text, is optional.
type headItem struct {
	count         int
	generation    generation
	digest, chunk string
}

func (h headItem) String() string {
	return fmt.Sprintf("%d.%s.%s:%s", h.count, h.generation, h.digest, h.chunk)
}

func (c chunks) head() (headItem, error) {
	item, err := c.get(c.id)
	label, chunk, _ := strings.Cut(item, ":")
	number, label, _ := strings.Cut(label, ".")
	name, sum, _ := strings.Cut(label, ".")
	count, _ := strconv.Atoi(number) // an item that is not ours has no further chunks
	return headItem{count, generation(name), sum, chunk}, err
}

// read takes no lock, so it starts again if a writer overtakes it.
func (c chunks) read() (string, error) {
	h, err := c.head()
	for err == nil {
		text, failure := c.join(h)
		if failure == nil {
			return text, nil
		}
		before := h
		if h, err = c.head(); err == nil && h == before {
			return "", failure
		}
	}
	return "", err
}

func (c chunks) join(h headItem) (string, error) {
	parts := []string{h.chunk}
	for i := 1; i < h.count; i++ {
		part, err := c.get(c.name(h.generation, i))
		if err != nil {
			return "", err
		}
		parts = append(parts, part)
	}
	text := strings.Join(parts, "")
	if h.digest != "" && h.digest != digest(text) {
		return "", keyring.ErrNotFound
	}
	return text, nil
}

func (c chunks) write(text string) error {
	parts := slices.Collect(slices.Chunk([]byte(text), chunkSize))
	next := headItem{len(parts), firstGeneration, digest(text), string(parts[0])}
	old, err := c.head()
	replacing := err == nil
	if replacing {
		next.generation = old.generation.other()
	} else if !errors.Is(err, keyring.ErrNotFound) {
		return err
	}
	for i := 1; i < len(parts); i++ {
		if err := c.set(c.name(next.generation, i), string(parts[i])); err != nil {
			return err
		}
	}
	if err := c.set(c.id, next.String()); err != nil {
		return err
	}
	if replacing {
		_ = c.clear(old.generation) // the change is made, and what stays is overwritten or removed later
	}
	return nil
}

func (c chunks) remove() error {
	for _, g := range []generation{firstGeneration, secondGeneration} {
		if err := c.clear(g); err != nil {
			return err
		}
	}
	return c.delete(c.id)
}

func (c chunks) clear(g generation) error {
	last := 0
	for ; ; last++ {
		if _, err := c.get(c.name(g, last+1)); errors.Is(err, keyring.ErrNotFound) {
			break
		} else if err != nil {
			return err
		}
	}
	for ; last > 0; last-- {
		if err := c.delete(c.name(g, last)); err != nil {
			return err
		}
	}
	return nil
}

func (c chunks) name(g generation, index int) string {
	return c.id + "." + string(g) + strconv.Itoa(index)
}

func (c chunks) get(name string) (string, error) {
	if err := c.abandoned(); err != nil {
		return "", err
	}
	return c.items.Get(keychainService, name)
}

func (c chunks) set(name, value string) error {
	if err := c.abandoned(); err != nil {
		return err
	}
	return c.items.Set(keychainService, name, value)
}

func (c chunks) delete(name string) error {
	if err := c.abandoned(); err != nil {
		return err
	}
	if err := c.items.Delete(keychainService, name); !errors.Is(err, keyring.ErrNotFound) {
		return err
	}
	return nil
}

package store

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/mcpknock/mcpknock/internal/fault"
)

const (
	keychainService = "mcpknock"
	// An item holds 2,560 bytes on Windows and about 3,000 on macOS.
	chunkSize = 2000
	// Long enough to type a password into the unlock dialog, and short enough
	// that an agent's call fails with our sentence rather than its own timeout.
	keychainPatience = 20 * time.Second
)

// keyringItems is the part of go-keyring that is used.
type keyringItems interface {
	Get(service, user string) (string, error)
	Set(service, user, password string) error
	Delete(service, user string) error
}

type systemItems struct{}

func (systemItems) Get(service, user string) (string, error) { return keyring.Get(service, user) }
func (systemItems) Set(service, user, value string) error    { return keyring.Set(service, user, value) }
func (systemItems) Delete(service, user string) error        { return keyring.Delete(service, user) }

// keychain is the vault of the operating system. An entry is base64 of a JSON
// list, cut into items named ID, ID.1, ID.2 and so on. The first begins with
// their number and a colon.
type keychain struct {
	items    keyringItems
	present  func() bool
	patience time.Duration
	// known saves a round trip, or on macOS a process, for each call. It cannot
	// go stale, since changed secrets get a new id.
	known sync.Map
}

func systemKeychain() *keychain {
	return &keychain{items: systemItems{}, present: keychainPresent, patience: keychainPatience}
}

func itemName(id string, index int) string {
	if index == 0 {
		return id
	}
	return id + "." + strconv.Itoa(index)
}

func (k *keychain) get(id string) ([]string, error) {
	if values, ok := k.known.Load(id); ok {
		return values.([]string), nil
	}
	var encoded string
	err := k.within(func() error {
		count, first, err := k.head(id)
		chunks := []string{first}
		for i := 1; i < count && err == nil; i++ {
			var chunk string
			chunk, err = k.items.Get(keychainService, itemName(id, i))
			chunks = append(chunks, chunk)
		}
		encoded = strings.Join(chunks, "")
		return err
	})
	if err != nil {
		return nil, err
	}
	var values []string
	if data, err := base64.StdEncoding.DecodeString(encoded); err != nil || json.Unmarshal(data, &values) != nil {
		return nil, errNoEntry
	}
	k.known.Store(id, values)
	return values, nil
}

func (k *keychain) head(id string) (count int, chunk string, err error) {
	item, err := k.items.Get(keychainService, id)
	number, chunk, _ := strings.Cut(item, ":")
	count, _ = strconv.Atoi(number) // an item that is not ours has no further chunks
	return max(count, 1), chunk, err
}

// set writes the first item first, and remove deletes it last, so that the rest
// can always be found.
func (k *keychain) set(id string, values []string) error {
	chunks := slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, marshal(values)), chunkSize))
	chunks[0] = append([]byte(strconv.Itoa(len(chunks))+":"), chunks[0]...)
	return k.within(func() error {
		for i, chunk := range chunks {
			if err := k.items.Set(keychainService, itemName(id, i), string(chunk)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (k *keychain) remove(id string) error {
	k.known.Delete(id)
	return k.within(func() error {
		count, _, err := k.head(id)
		for i := count - 1; i >= 0 && err == nil; i-- {
			if err = k.items.Delete(keychainService, itemName(id, i)); errors.Is(err, keyring.ErrNotFound) {
				err = nil
			}
		}
		if errors.Is(err, keyring.ErrNotFound) {
			return nil
		}
		return err
	})
}

// within runs work against the clock. go-keyring takes no context, so work that
// is stuck is left behind.
func (k *keychain) within(work func() error) error {
	if !k.present() {
		return keychainFault("The OS keychain is locked or not running in this session.")
	}
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		switch {
		case err == nil:
			return nil
		case errors.Is(err, keyring.ErrNotFound):
			return errNoEntry
		default:
			return keychainFault("The OS keychain is locked, or it refused access.")
		}
	case <-time.After(k.patience):
		return keychainFault("The OS keychain did not answer within " + fault.Wait(k.patience) + ", and is probably locked.")
	}
}

func keychainFault(sentence string) *fault.Fault {
	return &fault.Fault{Cause: fault.KeychainLocked, Detail: sentence, Hint: []string{
		"Unlock the keychain, then try again.",
		"Or keep the credential in a private file: set MCPKNOCK_SECRETS=file and enter it again.",
	}}
}

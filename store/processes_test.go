package store

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	roleVariable = "STORE_TEST_ROLE"
	writers      = 8
	callsEach    = 100
)

// playRole is the test binary as another process that uses the store.
func playRole(role string) {
	s, name := open(os.Args[1]), os.Args[2]
	switch role {
	case "writer":
		s.journal.full = 32 << 10
		must(s.Add(keyed(name, key+name)))
		for n := range callsEach {
			do(s.UpdateState("shared", func(old []byte) []byte { return append(old, '.') }))
			do(s.Append(call(name, n)))
		}
	case "renewer":
		renewUntil(onDisk(s), name, renewalsEach)
	case "endless renewer":
		renewUntil(onDisk(s), name, math.MaxInt)
	case "victim":
		s.Publish(call(name, 0))
		fmt.Println(must(s.Presence()))
		for n := 1; ; n++ {
			must(s.Replace(name, keyed(name, fmt.Sprint(key, n))))
			do(setState(s, name, strings.Repeat(fmt.Sprint(n, " "), 5000)))
			do(s.Append(call(name, n)))
			fmt.Println(n)
		}
	}
}

func start(t *testing.T, role, home, name string) (*exec.Cmd, io.Reader) {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), home, name)
	cmd.Env, cmd.Stderr = append(os.Environ(), roleVariable+"="+role), os.Stderr
	stdout := must(cmd.StdoutPipe())
	do(cmd.Start())
	return cmd, stdout
}

func TestManyProcessesAtOnceLoseNothing(t *testing.T) {
	s := open(t.TempDir())
	s.journal.full = 32 << 10
	follower, done := s.Follow(false), make(chan error)
	for i := range writers {
		cmd, _ := start(t, "writer", s.stateDir, fmt.Sprint("w", i))
		go func() { done <- cmd.Wait() }()
	}
	followed := map[string][]Entry{}
	for running := writers; running > 0; {
		select {
		case err := <-done:
			do(err)
			running--
		case <-time.After(time.Millisecond):
		}
		for _, e := range must(follower.Next()) {
			followed[e.ServerID] = append(followed[e.ServerID], e)
		}
	}
	for i := range writers {
		name := fmt.Sprint("w", i)
		if got := bearerOf(s, name); got != key+name {
			t.Errorf("%s has the key %q", name, got)
		}
		wantCalls(t, must(s.Recent(name, 2*callsEach)), numbers(0, callsEach)...)
		wantCalls(t, followed[name], numbers(0, callsEach)...)
	}
	if updates, segments := len(s.State("shared")), must(s.journal.segments()); updates != writers*callsEach || len(segments) < 3 {
		t.Errorf("%d updates were kept, and the segments are %v", updates, segments)
	}
}

func TestKillAtAnyMomentLosesNothingAcknowledged(t *testing.T) {
	s := open(t.TempDir())
	for round := range 20 {
		name := fmt.Sprint("v", round)
		must(s.Add(keyed(name, key)))
		acknowledged := killMidway(t, s, name, time.Duration(round)*170*time.Microsecond)

		state := strings.Fields(string(s.State(name)))
		if len(state) != 5000 {
			t.Fatalf("the state is torn: %d words", len(state))
		}
		for what, n := range map[string]int{
			"key":     must(strconv.Atoi(strings.TrimPrefix(bearerOf(s, name), key))),
			"state":   must(strconv.Atoi(state[0])),
			"journal": int(must(s.Recent(name, 1))[0].MS),
		} {
			if n != acknowledged && n != acknowledged+1 {
				t.Errorf("the %s is from change %d, but %d was acknowledged", what, n, acknowledged)
			}
		}
		if do(s.Remove(name)); holding(s, key) != nil {
			t.Errorf("a key was left behind in %q", holding(s, key))
		}
	}
}

// killMidway returns the number of the last change that the victim reported.
func killMidway(t *testing.T, s *Store, name string, after time.Duration) (acknowledged int) {
	cmd, stdout := start(t, "victim", s.stateDir, name)
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	id := lines.Text()
	if !lines.Scan() || !s.Alive(id) {
		t.Fatal("the victim is not alive")
	}
	wantCalls(t, s.Running(), 0)
	time.Sleep(after)
	do(cmd.Process.Kill())
	for more := true; more; more = lines.Scan() {
		acknowledged = must(strconv.Atoi(lines.Text()))
	}
	// Nobody has waited for it yet, so on Unix it is a zombie.
	for deadline := time.Now().Add(30 * time.Second); s.Alive(id); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the victim is alive after its death")
		}
	}
	wantCalls(t, s.Running())
	_ = cmd.Wait()
	return acknowledged
}

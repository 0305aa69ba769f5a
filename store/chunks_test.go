package store

import (
	"errors"
	"testing"
)

func chunksIn(ring *fakeKeyring, beforeStep func() error) chunks {
	return chunks{items: ring, id: "entry", abandoned: beforeStep}
}

func never() error { return nil }

// afterSteps calls then before every step but the first n.
func afterSteps(n int, then func() error) func() error {
	return func() error {
		if n--; n < 0 {
			return then()
		}
		return nil
	}
}

func TestChunksStoppedAtEveryStepAreWholeAndRemovable(t *testing.T) {
	stop := func() error { return errors.New("stopped") }
	for n := range 7 {
		for steps := range 24 {
			ring, before, after := newKeyring(), grantNumber(n), grantNumber(n+1)
			c := chunksIn(ring, never)
			do(c.write(before))
			want := after
			if chunksIn(ring, afterSteps(steps, stop)).write(after) != nil {
				want = before
			}
			if must(c.read()) != want {
				t.Fatalf("text %d is wrong after %d steps", n, steps)
			}
			_ = chunksIn(ring, afterSteps(steps, stop)).remove()
			if do(c.remove()); len(ring.items) != 0 {
				t.Fatalf("%d items of text %d remain after %d steps", len(ring.items), n, steps)
			}
		}
	}
}

func TestAReaderThatIsOvertakenStartsAgain(t *testing.T) {
	// One write deletes the reader's generation, and a second fills it anew.
	for _, later := range [][]int{{9}, {9, 16}} {
		ring, pending := newKeyring(), later
		c := chunksIn(ring, never)
		do(c.write(grantNumber(2)))
		got := must(chunksIn(ring, afterSteps(2, func() error {
			for ; len(pending) > 0; pending = pending[1:] {
				do(c.write(grantNumber(pending[0])))
			}
			return nil
		})).read())
		if n := numberOf(got); n != later[len(later)-1] {
			t.Errorf("read text %d", n)
		}
	}
}

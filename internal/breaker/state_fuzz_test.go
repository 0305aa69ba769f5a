package breaker

import (
	"testing"
	"time"
)

func FuzzNoStateLocksOutForLongerThanAnHour(f *testing.F) {
	start := newRig(f, Config{})
	f.Add([]byte(`{"version":1,"step":-1,"tools":[{"name":"edit_note"}]}`))
	start.call(edit("a"), toolError, toolError, toolError)
	f.Add(start.data)
	start.call(echo, refused, http403, limited(time.Minute))
	f.Add(start.data)
	f.Fuzz(func(t *testing.T, data []byte) {
		r := newRig(t, Config{})
		r.data = data
		r.status()
		r.admit(edit("a"))
		r.pass(time.Hour + clockSkew)
		r.call(edit("a"), nil)
	})
}

package workbench

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/internal/gateway"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

// stderrLines is how much of a command's stderr is shown while it is waited for.
const stderrLines = 6

// bench is what the tabs and a run share: the connection, the look, and the
// work in progress. Only deps, ctx, client and stderr may be used outside Update.
type bench struct {
	deps   screen.Deps
	ctx    context.Context
	name   string
	client *gateway.Client // nil until the server has been read from the store
	stderr tail

	theme screen.Theme
	// typed holds the last arguments of everything that was called.
	typed map[address]json.RawMessage

	busy    int
	pulsing bool
	beats   int
}

// A job is work outside Update.
type job struct {
	bench  *bench
	cancel context.CancelFunc
	began  time.Time
	over   bool
}

type (
	// settled says that a job has ended, and what to do about it.
	settled struct {
		job  *job
		then func() tea.Cmd
	}
	// beat redraws whatever is waited for. Progress and stderr are read then
	// and send no message of their own, so a chatty server cannot flood the program.
	beat struct{ bench *bench }
)

// start runs work outside Update, where it must not touch a model. The function
// that it returns runs inside, unless the job was dropped.
func (b *bench) start(work func(context.Context) func() tea.Cmd) (*job, tea.Cmd) {
	ctx, cancel := context.WithCancel(b.ctx)
	j := &job{bench: b, cancel: cancel, began: b.deps.Gateway.Now()}
	b.busy++
	end := make(chan settled, 1)
	b.deps.Go(func() { end <- settled{j, work(ctx)} })
	return j, func() tea.Msg { return <-end }
}

func (b *bench) settle(s settled) tea.Cmd {
	if s.job.bench != b || !s.job.running() {
		return nil
	}
	s.job.drop()
	return s.then()
}

// pulse asks for the next beat, if there is anything to wait for.
func (b *bench) pulse() tea.Cmd {
	if b.busy == 0 || b.pulsing {
		return nil
	}
	b.pulsing = true
	return tea.Tick(spinner.MiniDot.FPS, func(time.Time) tea.Msg { return beat{b} })
}

func (b *bench) spinner() string {
	frames := spinner.MiniDot.Frames
	return b.theme.Accent.Render(frames[b.beats%len(frames)])
}

func (j *job) running() bool { return j != nil && !j.over }

func (j *job) elapsed() time.Duration { return j.bench.deps.Gateway.Now().Sub(j.began) }

// drop cancels the job, and forgets about its result.
func (j *job) drop() {
	if j.running() {
		j.cancel()
		j.over = true
		j.bench.busy--
	}
}

// tail is the end of a command's stderr. It is safe for concurrent use.
type tail struct {
	mu    sync.Mutex
	lines []string
}

func (t *tail) add(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines = append(t.lines[max(len(t.lines)+1-stderrLines, 0):], line)
}

func (t *tail) read() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.lines)
}

func (t *tail) clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines = nil
}

package wizard

import (
	"context"
	"slices"
	"sync"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/probe"
)

// stderrLines is how much of a running command's stderr is shown.
const stderrLines = 6

// job is work that a page waits for. The work notes its progress here and the
// spinner's ticks redraw it, so a chatty command cannot flood the program.
type job struct {
	label   string
	cancel  context.CancelFunc
	spinner spinner.Model
	began   time.Time
	waited  time.Duration

	mu     sync.Mutex
	steps  []probe.Step
	stderr []string
	news   func()
}

// finished says that a job has ended, and what to do about it.
type finished struct {
	job  *job
	then func() tea.Cmd
}

// wait shows the page while work runs. Work runs outside Update and must not
// touch the wizard; the function that it returns runs inside, and may.
func (w *wizard) wait(label string, p page, work func(context.Context, *job) func() tea.Cmd) tea.Cmd {
	w.show(p)
	ctx, cancel := context.WithCancel(w.deps.Ctx)
	j := &job{label: label, cancel: cancel, spinner: spinner.New(spinner.WithSpinner(spinner.MiniDot)), began: time.Now()}
	w.job = j
	result := make(chan finished, 1)
	w.deps.Go(func() { result <- finished{j, work(ctx, j)} })
	return tea.Batch(j.spinner.Tick, func() tea.Msg { return <-result })
}

func (w *wizard) finish(f finished) tea.Cmd {
	if f.job != w.job {
		return nil
	}
	w.Close()
	cmd := f.then()
	return tea.Batch(cmd, w.replay())
}

func (j *job) tick(msg spinner.TickMsg) tea.Cmd {
	if j == nil {
		return nil
	}
	if news := j.takeNews(); news != nil {
		news()
	}
	var cmd tea.Cmd
	j.spinner, cmd = j.spinner.Update(msg)
	j.waited = msg.Time.Sub(j.began)
	return cmd
}

// announce has news run inside Update, where it may touch the wizard, unless
// the job ends first.
func (j *job) announce(news func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.news = news
}

func (j *job) takeNews() func() {
	j.mu.Lock()
	defer j.mu.Unlock()
	news := j.news
	j.news = nil
	return news
}

func (j *job) step(s probe.Step) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.steps = append(j.steps, s)
}

func (j *job) said(line string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stderr = append(j.stderr[max(len(j.stderr)+1-stderrLines, 0):], line)
}

func (j *job) progress() (steps []probe.Step, stderr []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.steps), slices.Clone(j.stderr)
}

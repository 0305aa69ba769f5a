// Package dashboard is the screen that lists the stored servers, live. The
// monitor gathers the facts and breakerview draws them; this package joins the
// two and owns the keys.
package dashboard

import (
	"context"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/breakerview"
	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/monitor"
	"github.com/mcpknock/mcpknock/tui/internal/screen"
)

const (
	// ageEvery is the finest step in which the panel shows an age. A faster tick
	// would keep the renderer awake with nothing to draw.
	ageEvery = 5 * time.Second
	// noticeLasts is long enough to read two lines.
	noticeLasts = 8 * time.Second
)

// mode is what the keys mean at the moment.
type mode int

const (
	browsing mode = iota
	filtering
	confirming
	helping
)

type (
	// news is a picture from the monitor, and when it came.
	news struct {
		monitor.Picture
		at time.Time
	}
	tick struct{}
	// finished is the end of a reset or a removal.
	finished struct {
		done    string
		failure *fault.Fault
	}
)

// A notice is a passing sentence above the keys.
type notice struct {
	text   string
	failed bool
	// neutral is for news that is neither good nor bad.
	neutral bool
	until   time.Time
}

type model struct {
	screen.Router
	deps    screen.Deps
	only    string
	ctx     context.Context
	cancel  context.CancelFunc
	monitor *monitor.Monitor

	frame  screen.Frame
	panel  breakerview.Model
	filter textinput.Model
	keys   keys
	mode   mode

	latest news // its time is zero until the first comes
	notice notice
	// wanted is a server to select as soon as a picture has it.
	wanted string
	// doomed is the server that the confirmation is about.
	doomed string
	// probed is the server whose probe or workbench is on top of this screen.
	probed string
}

// New returns the dashboard of every stored server, or of only the named one.
func New(d screen.Deps, only string) screen.Screen {
	ctx, cancel := context.WithCancel(d.Ctx)
	m := &model{
		deps: d, only: only, ctx: ctx, cancel: cancel,
		monitor: monitor.New(d.Gateway, only),
		panel:   breakerview.New(),
		filter:  newFilter(),
		keys:    newKeys(),
	}
	m.arrange()
	return m
}

func (m *model) Init() tea.Cmd {
	m.deps.Go(func() { m.monitor.Run(m.ctx) })
	return tea.Batch(m.awaitNews, nextTick())
}

func (m *model) Close() { m.cancel() }

func (m *model) Update(msg tea.Msg) (screen.Screen, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.Frame:
		m.frame = msg
		m.panel.SetDark(msg.Dark)
		m.styleFilter()
	case news:
		m.latest, cmd = msg, m.awaitNews
		m.refresh()
	case tick:
		cmd = nextTick()
		m.refresh()
	case finished:
		m.report(msg)
	case screen.Done:
		m.resume(msg)
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	case tea.PasteMsg:
		cmd = m.typeInFilter(msg)
	default:
		return m, nil
	}
	m.arrange()
	return m, cmd
}

func (m *model) awaitNews() tea.Msg {
	picture, open := <-m.monitor.Pictures()
	if !open {
		return nil
	}
	return news{Picture: picture, at: m.deps.Gateway.Now()}
}

func nextTick() tea.Cmd {
	return tea.Tick(ageEvery, func(time.Time) tea.Msg { return tick{} })
}

// refresh brings the panel up to the latest news and the present time.
func (m *model) refresh() {
	now := m.deps.Gateway.Now()
	m.panel, _ = m.panel.Update(m.snapshot(now))
	if m.panel.Select(m.wanted) {
		m.wanted = ""
	}
	if now.After(m.notice.until) {
		m.notice = notice{}
	}
}

// resume takes over from a screen that has closed.
func (m *model) resume(done screen.Done) {
	if m.probed != "" {
		// The user has just seen newer facts than the last knock's.
		m.monitor.Recheck(m.probed)
		m.probed = ""
	}
	if done.Select != "" && !m.panel.Select(done.Select) {
		m.wanted = done.Select
		m.clearFilter()
		m.refresh()
	}
	m.tell(done.Notice, done.Failed)
}

func (m *model) report(end finished) {
	if end.failure != nil {
		m.tell(end.failure.Error(), true)
		return
	}
	m.tell(end.done, false)
}

func (m *model) tell(text string, failed bool) {
	m.notice = notice{text: text, failed: failed, until: m.deps.Gateway.Now().Add(noticeLasts)}
}

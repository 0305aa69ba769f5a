package workbench

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/tui/internal/form"
	"github.com/mcpknock/mcpknock/tui/internal/pager"
)

// fields is the form that has the keys, if any.
func (r *run) fields() *form.Model {
	f := r.form
	switch {
	case r.question != nil:
		f = r.question.form
	case r.stage != editing:
		return nil
	}
	if f == nil || f.Empty() {
		return nil
	}
	return f
}

// page is the pager that has the keys, if any.
func (r *run) page() *pager.Model {
	switch {
	case r.question != nil:
		return r.question.page
	case r.stage == confirming, r.stage == offering:
		return r.preview
	case r.stage == ended:
		return r.result.pages[r.result.side]
	default:
		return nil
	}
}

func (r *run) Typing() bool { return r.fields() != nil || r.page() != nil && r.page().Typing() }

func (r *run) Deep() bool { return true }

func (r *run) actions() []action {
	verb, back := r.subject.words().verb, action{"esc", "back", r.retreat}
	switch {
	case r.page() != nil && r.page().Typing():
		return nil
	case r.question != nil:
		return r.questionActions()
	case r.stage == editing && r.fields() == nil:
		return []action{on("enter", verb, func() tea.Cmd { return r.submit(r.form.Value()) }), back}
	case r.stage == confirming:
		// Enter is no yes: it has just been pressed, and may be pressed twice.
		return []action{on("y", verb+" it", r.send), {"n", "do not", r.retreat}, back}
	case r.stage == offering:
		return slices.Concat([]action{on("enter", verb+" again", r.repeat)}, r.editAction(), []action{back})
	case r.stage == calling && r.cancelling:
		return []action{ask("esc", "stop waiting", request{leave: true})}
	case r.stage == calling:
		return []action{set("esc", "cancel", r.cancel)}
	case r.stage == ended:
		return r.resultActions()
	default:
		return nil
	}
}

func (r *run) editAction() []action {
	if r.subject.fixed() {
		return nil
	}
	return []action{set("e", "edit", func() { r.edit(r.arguments) })}
}

func (r *run) resultActions() []action {
	var actions []action
	res, auth := r.result, request{auth: true}
	if res.class == fault.Auth {
		actions = append(actions, ask("enter", "credential", auth))
	}
	actions = slices.Concat(actions, []action{on("r", "repeat", r.repeat)}, r.editAction())
	back, wire := ask("esc", "back", request{leave: true}), set("w", "wire", func() { res.side = wireSide })
	if res.side != answerSide {
		back = set("esc", "back", func() { res.side = answerSide })
	}
	if res.side == wireSide {
		wire = set("w", "result", func() { res.side = answerSide })
	}
	actions = append(actions, wire, back,
		on("m", "copy command", func() tea.Cmd { return r.copy(callSide) }),
		on("u", "copy curl", func() tea.Cmd { return r.copy(curlSide) }))
	if res.class != fault.OK {
		actions = append(actions, ask("c", "credential", auth))
	}
	return actions
}

func (r *run) Keys() []key.Binding {
	own := hints(r.actions())
	switch page := r.page(); {
	case r.fields() != nil && r.question != nil:
		return slices.Insert(reworded(r.fields().Keys(), map[string]string{"enter": accept, "esc": cancel}), 1, own...)
	case r.fields() != nil:
		return reworded(r.fields().Keys(), map[string]string{"enter": r.subject.words().verb})
	case page != nil && (r.stage == ended || page.Typing()):
		return append(own, page.Keys()...)
	default:
		return own
	}
}

func (r *run) Update(msg tea.Msg) (request, tea.Cmd) {
	switch msg := msg.(type) {
	case asked:
		return request{}, r.hear(msg)
	case withdrawn:
		return request{}, r.dismiss(msg.question)
	case tea.KeyPressMsg:
		r.problem = ""
	}
	if a, found := pressed(r.actions(), msg); found {
		return a.do()
	}
	if f := r.fields(); f != nil {
		return r.fill(f, msg)
	}
	if page := r.page(); page != nil {
		return request{}, page.Update(msg)
	}
	return request{}, nil
}

func (r *run) fill(f *form.Model, msg tea.Msg) (request, tea.Cmd) {
	did, cmd := f.Update(msg)
	switch {
	case did == form.Submitted && r.question != nil:
		return request{}, r.answer(accept, f.Value())
	case did == form.Cancelled && r.question != nil:
		return request{}, r.answer(cancel, nil)
	case did == form.Submitted:
		return request{}, r.submit(f.Value())
	case did == form.Cancelled:
		if draft := f.Value(); draft != nil {
			r.typed[r.subject.address] = draft
		}
		return r.retreat()
	default:
		return request{}, cmd
	}
}

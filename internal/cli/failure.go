package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpknock/mcpknock/internal/fault"
	"github.com/mcpknock/mcpknock/internal/redact"
)

// exitWarning is the exit code of a warning under --strict.
const exitWarning = 1

// exit ends a command that has already printed all there is to say.
type exit int

func (e exit) Error() string { return "exit status " + strconv.Itoa(int(e)) }

// failure is a fault put into words: the fields that every failure's JSON has.
type failure struct {
	Class      fault.Class `json:"class"`
	Cause      fault.Cause `json:"cause"`
	HTTPStatus int         `json:"http_status,omitempty"`
	Summary    string      `json:"summary"`
	Next       []string    `json:"next"`
	Stderr     string      `json:"stderr,omitempty"`
}

func (f failure) Error() string { return f.Summary }

func describe(f *fault.Fault, about fault.Subject) failure {
	return failure{
		Class: f.Class(), Cause: f.Cause, HTTPStatus: f.Status,
		Summary: f.Summary(about), Next: f.Next(about), Stderr: f.Stderr,
	}
}

// conclude prints how a command ended, and returns the exit code.
func (a *app) conclude(err error, args []string) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exit](err); ok {
		return int(code)
	}
	f, ok := errors.AsType[failure](err)
	if !ok {
		f = describe(fault.From(err), fault.Subject{})
	}
	if f.Class == fault.Usage {
		f = f.without(secretsIn(args))
	}
	if len(f.Next) == 0 {
		f.Next = []string{"See how it is used: mcpknock --help"}
	}
	if a.json || asksForJSON(args) {
		a.out.json(f)
	} else {
		a.err.failure(f)
	}
	return f.Class.Exit()
}

func (f failure) without(secrets *redact.Masker) failure {
	f.Summary, f.Next = secrets.String(f.Summary), slices.Clone(f.Next)
	for i, next := range f.Next {
		f.Next[i] = secrets.String(next)
	}
	return f
}

// secretsIn finds what looks secret on a command line. A usage error may quote
// a word, and a forgotten flag or quote puts a key where a name was expected.
func secretsIn(args []string) *redact.Masker {
	found := redact.Find("", nil, nil, args)
	return redact.New(slices.DeleteFunc(found, func(s string) bool { return s == fromStdin })...)
}

// asksForJSON looks for --json by hand, for when parsing stopped before it.
func asksForJSON(args []string) bool {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if value, ok := strings.CutPrefix(arg, "--json="); ok {
			on, _ := strconv.ParseBool(value)
			return on
		}
		if arg == "--json" {
			return true
		}
	}
	return false
}

// failure prints the cause, then the ways out.
func (p *printer) failure(f failure) {
	p.verdict(string(f.Class), f.Summary)
	p.quote(f.Stderr)
	p.advice(f.Next)
}

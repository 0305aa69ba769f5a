package fault

// Summary is one plain sentence that says what happened.
func (f *Fault) Summary(Subject) string { return string(f.Cause) }

// Next lists things to do about it.
func (f *Fault) Next(Subject) []string { return f.Hint }

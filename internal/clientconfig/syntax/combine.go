package syntax

// combine joins the parts of one text, such as YAML's documents. Two lists are
// chained. Two objects are united, and so are the objects directly in them, so
// that each part may bring servers under the same key; a server that both name
// is the later one's, whole. a may be changed, and may be nil.
func combine(a, b *Node) *Node {
	switch {
	case a.IsNull():
		return b
	case a.IsArray() && b.IsArray():
		for _, item := range b.Items() {
			a.add(item)
		}
	case a.IsArray() && b.IsObject():
		a.add(b)
	case a.IsObject() && b.IsObject():
		if looksLikeEntries(a, b) {
			list := newArray(a.Line)
			list.add(a)
			list.add(b)
			return list
		}
		for _, m := range b.Members() {
			a.set(m.Name, unite(a.Get(m.Name), m.Value))
		}
	case b.IsObject():
		return b
	}
	return a
}

// looksLikeEntries reports whether a and b are two records of one kind, of
// which uniting would lose the first.
func looksLikeEntries(a, b *Node) bool {
	for _, name := range []string{"command", "url"} {
		if _, ok := a.Get(name).Text(); ok && len(b.Members()) > 1 && (b.Get("command") != nil || b.Get("url") != nil) {
			return true
		}
	}
	return false
}

func unite(a, b *Node) *Node {
	switch {
	case a.IsObject() && b.IsObject():
		for _, m := range b.Members() {
			a.set(m.Name, m.Value)
		}
	case a.IsArray() && b.IsArray():
		for _, item := range b.Items() {
			a.add(item)
		}
	default:
		return b
	}
	return a
}

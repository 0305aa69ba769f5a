package syntax

import "strings"

// parsePastedJSON also takes members with no braces around them, closing
// braces left over from the file that they were cut from, and several objects
// in a row, all as one object.
func parsePastedJSON(text []byte, line int) (*Node, error) {
	r := &jsonReader{src: string(text), line: line, pasted: true}
	var whole parts
	var loose *Node // the members that stand outside any braces
	for {
		err := r.skip()
		switch c := r.peek(); {
		case err != nil:
		case r.done():
			whole.add(loose)
			return whole.root, nil
		case strings.IndexByte(",;}]", c) >= 0:
			r.pos++
		case c == '{' || c == '[':
			var n *Node
			n, err = r.value()
			whole.add(n)
		case whole.root != nil && !r.atName():
			err = r.fail(whyMore)
		default:
			if loose == nil {
				loose = newObject(r.line)
			}
			err = r.member(loose)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (r *jsonReader) atName() bool {
	ahead := *r
	_, err := ahead.name()
	return err == nil
}

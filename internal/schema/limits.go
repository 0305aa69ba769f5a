package schema

import (
	"math/big"
	"unicode/utf8"
)

// limit is a keyword that bounds a number, or the size of something else.
type limit struct {
	keyword, kind string
	holds         func(size, bound *big.Rat) bool
	phrase, unit  string
}

func atLeast(size, bound *big.Rat) bool  { return size.Cmp(bound) >= 0 }
func atMost(size, bound *big.Rat) bool   { return size.Cmp(bound) <= 0 }
func moreThan(size, bound *big.Rat) bool { return size.Cmp(bound) > 0 }
func lessThan(size, bound *big.Rat) bool { return size.Cmp(bound) < 0 }

func multipleOf(size, bound *big.Rat) bool {
	return bound.Sign() <= 0 || new(big.Rat).Quo(size, bound).IsInt()
}

var limits = []limit{
	{"minimum", typeNumber, atLeast, "be at least", ""},
	{"maximum", typeNumber, atMost, "be at most", ""},
	{"exclusiveMinimum", typeNumber, moreThan, "be more than", ""},
	{"exclusiveMaximum", typeNumber, lessThan, "be less than", ""},
	{"multipleOf", typeNumber, multipleOf, "be a multiple of", ""},
	{"minLength", typeString, atLeast, "have at least", " character"},
	{"maxLength", typeString, atMost, "have at most", " character"},
	{"minItems", typeArray, atLeast, "have at least", " item"},
	{"maxItems", typeArray, atMost, "have at most", " item"},
	{"minProperties", typeObject, atLeast, "have at least", " member"},
	{"maxProperties", typeObject, atMost, "have at most", " member"},
}

func (c *checker) limits(node, v *value, path string) *problem {
	for _, l := range limits {
		stated := node.get(l.keyword)
		if stated == nil || !v.is(l.kind) {
			continue
		}
		if size, bound := v.size(), stated.number(); size == nil || bound == nil {
			c.doubts++
		} else if !l.holds(size, bound) {
			if l.unit != "" && stated.text != "1" {
				l.unit += "s"
			}
			return wrong(path, "must %s %s%s", l.phrase, shown(stated.text), l.unit)
		}
	}
	return nil
}

func (v *value) size() *big.Rat {
	switch v.kind {
	case typeNumber:
		return v.number()
	case typeString:
		return big.NewRat(int64(utf8.RuneCountInString(v.text)), 1)
	default:
		return big.NewRat(int64(len(v.items)), 1)
	}
}

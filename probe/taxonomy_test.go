package probe

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/mcpknock/mcpknock/internal/fault"
)

// The public constants are spelt out, so that the documentation shows their
// values and names no internal type. This keeps them in step.
func TestEveryClassAndCauseIsExported(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "taxonomy.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok {
			got = append(got, strings.Trim(literal.Value, `"`))
		}
	}
	want := []string{string(fault.OK)}
	for _, class := range fault.Classes() {
		want = append(want, string(class))
		for _, cause := range class.Causes() {
			want = append(want, string(cause))
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

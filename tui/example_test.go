package tui_test

import (
	"context"
	"fmt"

	"github.com/mcpknock/mcpknock/store"
	"github.com/mcpknock/mcpknock/tui"
)

// Open the wizard on a URL, which is probed at once. What the user saves goes
// to the same store that the mcpknock command reads.
func ExampleRun() {
	st, err := store.Open(store.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer st.Close()

	draft := store.Server{URL: "https://example.com/mcp"}
	if err := tui.Run(context.Background(), tui.Options{Store: st, Add: &draft}); err != nil {
		fmt.Println(err)
	}
}

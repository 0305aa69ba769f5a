package store_test

import (
	"fmt"
	"os"

	"github.com/mcpknock/mcpknock/store"
)

func Example() {
	home, err := os.MkdirTemp("", "mcpknock")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(home) }()

	st, err := store.Open(store.Options{Home: home, Secrets: "file"})
	if err != nil {
		panic(err)
	}
	defer st.Close()

	sealed, err := st.Add(store.Server{Name: "notes", URL: "https://example.com/mcp?api_key=hunter2&region=eu"})
	if err != nil {
		panic(err)
	}
	revealed, err := st.Reveal(sealed)
	if err != nil {
		panic(err)
	}
	fmt.Println(sealed.URL)
	fmt.Println(sealed.Masked().URL)
	fmt.Println(revealed.URL)
	// Output:
	// https://example.com/mcp?api_key=${secret:1}&region=eu
	// https://example.com/mcp?api_key=••••&region=eu
	// https://example.com/mcp?api_key=hunter2&region=eu
}

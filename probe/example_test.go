package probe_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/mcpknock/mcpknock/probe"
)

// A bare 401, with no challenge and no OAuth metadata, still leads somewhere.
func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Missing X-Api-Key header", http.StatusUnauthorized)
	}))
	defer server.Close()

	report := probe.Run(context.Background(), probe.Target{URL: server.URL + "/mcp"}, probe.Options{})

	fmt.Println(report.Class, report.Cause, report.HTTPStatus)
	fmt.Println(report.AuthMethods[0].Kind, report.AuthMethods[0].Name)
	// Output:
	// auth credential_missing 401
	// header X-Api-Key
}

// Mcpknock adds and debugs MCP servers: is it locked, or is nobody home?
package main

import (
	"os"

	"github.com/mcpknock/mcpknock/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}

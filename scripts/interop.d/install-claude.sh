# Claude Code connects through what install wrote, and uninstall restores its file

need_npm "$everything_package"
need_npm "$claude_package"
go_offline
start_keyed_server

uses() {
	exits 0 claude mcp list
	connected "$1"
}

exits 0 claude mcp add --scope user theirs -- true
claude_trusts_here
install_each_kind claude-code ~/.claude.json

exits 0 claude mcp add --scope project theirs -- true
installs claude-code .mcp.json stored --project
reaches stored

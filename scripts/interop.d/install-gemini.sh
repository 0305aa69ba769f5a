# Gemini CLI connects through what install wrote, and uninstall restores its file

need_npm "$everything_package"
need_npm "$gemini_package"
go_offline
start_keyed_server

uses() {
	exits 0 gemini mcp list
	connected "$1"
	never_says "invalid configuration"
}

exits 0 gemini mcp add --scope user theirs true
sed -i '1a\  // Comments are allowed here, and trailing commas are not.' ~/.gemini/settings.json
install_each_kind gemini ~/.gemini/settings.json

exits 0 gemini mcp add --scope project theirs true
installs gemini .gemini/settings.json stored --project
reaches stored

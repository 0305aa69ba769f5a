# Codex calls tools through what install wrote, and uninstall restores its file

need_npm "$everything_package"
need_npm "$codex_package"
go_offline
start_keyed_server

uses() {
	start_codex
	exits 0 codex_call "$1" echo '{"message":"installed"}'
	json '!it.isError && it.content[0].text == "Echo: installed"'
	stop_last
}

exits 0 codex mcp add theirs -- true
printf '\n# Codex reads the files only of projects that it trusts.\n[projects."%s"]\ntrust_level = "trusted"\n' "$PWD" >>~/.codex/config.toml
install_each_kind codex ~/.codex/config.toml

mkdir .codex
echo '# No servers yet.' >.codex/config.toml
installs codex .codex/config.toml stored --project
reaches stored

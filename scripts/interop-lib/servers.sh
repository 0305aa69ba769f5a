# The real servers that checks share.

everything_package=@modelcontextprotocol/server-everything@2026.8.31
filesystem_package=@modelcontextprotocol/server-filesystem@2026.8.31

# start_everything streamableHttp|sse [PORT] sets $port and $origin.
start_everything() {
	need_npm "$everything_package"
	local log=$INTEROP_DIR/everything.log
	# Its get-env tool tells the environment to any caller, so it is given none.
	background "$log" env -i PATH="$PATH" PORT="${2:-0}" \
		node --require "$lib/loopback.cjs" "$(command -v mcp-server-everything)" "$1"
	await "server-everything to listen" grep -q '^loopback port' "$log"
	port=$(sed -n 's/^loopback port //p' "$log")
	origin=http://127.0.0.1:$port
}

# use_everything NAME makes the calls that must work on any transport.
use_everything() {
	exits 0 mcpknock tools "$1" --json
	json 'it.some(tool => tool.name == "get-sum")'
	exits 0 mcpknock call "$1" echo 'message=héllo 世界'
	prints 'Echo: héllo 世界'
	exits 0 mcpknock call "$1" get-sum a=2 b=40.5
	prints 42.5
	exits 0 mcpknock call "$1" get-structured-content location=Chicago --json
	json 'typeof it.result.structuredContent.temperature == "number"'
	exits 0 mcpknock call "$1" trigger-long-running-operation duration=1 steps=4
	prints completed

	exits 2 mcpknock call "$1" get-sum a=two b=1
	exits 6 mcpknock call "$1" get-sum --args '{"a":"two"}'
	never_says unreachable
	exits 0 mcpknock status "$1" --json
	json 'it.state == "closed" && it.class == "rejected"'
}

# start_gate puts a server that wants a bearer key in front of $origin, and sets
# $gate to its origin. It takes only the key last given to accept_key.
start_gate() {
	local log=$INTEROP_DIR/gate.log
	background "$log" node "$lib/gate.mjs" "$origin" "$INTEROP_DIR/accepted-key"
	await "the gate to listen" grep -q '^http' "$log"
	gate=$(head -n 1 "$log")
}

admitted() { grep -c ^admitted "$INTEROP_DIR/gate.log" || true; }

accept_key() { printf %s "$1" >"$INTEROP_DIR/accepted-key"; }

need_secret_service() {
	need_debian dbus-daemon dbus-daemon
	need_debian dbus-send dbus-bin
	need_debian gnome-keyring-daemon gnome-keyring
	need_debian secret-tool libsecret-tools
}

# start_secret_service gives the check a session bus of its own, with an
# unlocked GNOME keyring on it.
start_secret_service() {
	need_secret_service
	local socket=$XDG_RUNTIME_DIR/bus
	background "$INTEROP_DIR/bus.log" dbus-daemon --session --nofork --address="unix:path=$socket"
	await "the session bus" test -S "$socket"
	export DBUS_SESSION_BUS_ADDRESS=unix:path=$socket

	background "$INTEROP_DIR/keyring.log" gnome-keyring-daemon --foreground --unlock --components=secrets < <(printf test)
	await "the keyring" secret_service_is_up
	unset MCPKNOCK_SECRETS
}

# Asks the bus, since a question to the service would start a second, locked one.
secret_service_is_up() {
	dbus-send --session --print-reply --dest=org.freedesktop.DBus / \
		org.freedesktop.DBus.GetNameOwner string:org.freedesktop.secrets
}

lock_keyring() {
	dbus-send --session --print-reply --dest=org.freedesktop.secrets /org/freedesktop/secrets \
		org.freedesktop.Secret.Service.Lock array:objpath:/org/freedesktop/secrets/collection/login
}

keyring_items() { secret-tool search --all service mcpknock 2>/dev/null | grep -c '^secret = ' || true; }

expect_items() { (($(keyring_items) == $1)) || fail "the keyring has $(keyring_items) items, not $1"; }

# What the checks of install, uninstall and import share.

key=cf_7Tq2Xm9Bd4Kw6Zs1Hv8Ln3Gy

# start_keyed_server puts server-everything behind a gate that takes $key, and
# moves to a project, since the home's own files would count as a project's too.
start_keyed_server() {
	start_everything streamableHttp
	accept_key "$key"
	start_gate
	mkdir "$HOME/project"
	cd "$HOME/project"
}

# reaches NAME holds if the client gets through the gate by that server. A proxy
# starts even without its key, so a client's "Connected" alone does not show it.
# The check defines `uses NAME`, which has its client use the server.
reaches() {
	local before
	before=$(admitted)
	uses "$1"
	(($(admitted) > before)) || fail "no request for $1 bore the key"
}

remember() { cp -p "$1" "$INTEROP_DIR/remembered"; }

as_remembered() {
	diff -u "$INTEROP_DIR/remembered" "$1" || fail "$1 is not as it was"
	[[ $(stat -c %a "$1") == "$(stat -c %a "$INTEROP_DIR/remembered")" ]] || fail "$1 has another mode"
}

lacks() { ! grep -F -- "$2" "$1" || fail "$1 holds: $2"; }

# installs CLIENT FILE NAME [OPTION...] installs a server, undoes that, and does
# it again. The client runs only afterwards, since it may rewrite the file.
installs() {
	local client=$1 file=$2
	shift 2
	remember "$file"
	exits 0 mcpknock install "$@" --client "$client" --dry-run
	never_says "$key"
	as_remembered "$file"
	exits 0 mcpknock install "$@" --client "$client" --yes
	never_says "$key"
	exits 0 mcpknock uninstall "$@" --client "$client"
	never_says "$key"
	as_remembered "$file"
	exits 0 mcpknock install "$@" --client "$client" --yes
	lacks "$file" "$key"
}

# uninstalls CLIENT NAME removes an entry from a file that the client has used.
uninstalls() {
	exits 0 mcpknock uninstall "$2" --client "$1"
	exits 0 "${1%-code}" mcp list
	never_says "proxy $2"
}

# install_each_kind CLIENT FILE has the client use a stored key, a key in a
# variable, and a store in another folder. One is installed at a time, so that
# what the gate admits can only be that one's.
install_each_kind() {
	exits 0 mcpknock add stored "$gate/mcp" --bearer "$key"
	installs "$1" "$2" stored
	reaches stored
	uninstalls "$1" stored

	# Some clients withhold an inherited variable with TOKEN in its name.
	local -x NOTES_TOKEN=$key
	exits 0 mcpknock add referred "$gate/mcp" --bearer '${NOTES_TOKEN}'
	installs "$1" "$2" referred
	local client_env=("NOTES_TOKEN=$key")
	reaches referred
	uninstalls "$1" referred
	client_env=()

	local -x MCPKNOCK_HOME="$HOME/Zoë's \"other\" store"
	exits 0 mcpknock add elsewhere "$gate/mcp" --bearer "$key"
	installs "$1" "$2" elsewhere
	reaches elsewhere
	uninstalls "$1" elsewhere
}

# imported NAME... holds if import finds just those servers, and each works.
imported() {
	local name
	exits 0 mcpknock import
	never_says "$key"
	exits 0 mcpknock list --json
	json "it.map(server => server.name).sort().join(' ') == '$*'"
	never_says "$key"
	for name; do works "$name"; done
}

# has_variable NAME VARIABLE VALUE holds if a stored server-everything is given it.
has_variable() {
	exits 0 mcpknock call "$1" get-env --json
	json "JSON.parse(it.result.content[0].text).$2 == '$3'"
}

# Keeps clients that talk to their makers from reaching anything.

# go_offline runs the check again from its top, in a network namespace that has
# only loopback. So it comes after what a check installs, and before the rest.
go_offline() {
	need_debian unshare util-linux
	need_debian ip iproute2
	if [[ -z ${INTEROP_OFFLINE:-} ]]; then
		local isolate=(unshare --map-root-user --net --mount)
		"${isolate[@]}" true ||
			fail "this check runs only in a network namespace of its own, and unshare could not make one"
		INTEROP_OFFLINE=1 exec "${isolate[@]}" bash "$lib/check.sh" "$check"
	fi
	ip link set lo up
	[[ $(ip -brief link show up | cut -d ' ' -f 1) == lo ]] || fail "the namespace has more than loopback"

	# A program with no environment looks for the session bus in /run/user. It
	# must find this check's there, and never the person's own.
	mount -t tmpfs none /run/user || fail "could not hide /run/user from this check"
	XDG_RUNTIME_DIR=/run/user/$EUID
	install -d -m 700 "$XDG_RUNTIME_DIR"
	unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY
}

client_env=()

# exec_offline COMMAND... becomes a command that has none of the caller's
# variables, among which may be a real login. It gets the NAME=VALUE words in
# $client_env instead.
exec_offline() {
	[[ -n ${INTEROP_OFFLINE:-} ]] || fail "call go_offline before running $1"
	exec env -i HOME="$HOME" PATH="$PATH" XDG_RUNTIME_DIR="$XDG_RUNTIME_DIR" \
		${DBUS_SESSION_BUS_ADDRESS:+"DBUS_SESSION_BUS_ADDRESS=$DBUS_SESSION_BUS_ADDRESS"} "${client_env[@]}" "$@"
}

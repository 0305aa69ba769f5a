# A real authorization server, and a scripted person to sign in to it.

issuer_package=oidc-provider@9.16.1
# Its + and % arrive intact only if a client encodes them for HTTP Basic.
client_secret=cs_5Hq8+Wn2%Zd7Kv4Mb9Tx1Ry6

# start_issuer jwt|opaque puts server-everything behind oidc-provider, whose
# access tokens have that form. It sets $issuer, $gate and $BROWSER.
start_issuer() {
	need_npm "$issuer_package"
	start_everything streamableHttp
	issuer_log=$INTEROP_DIR/issuer.log
	background "$issuer_log" env NODE_PATH="$(npm_prefix "$issuer_package")/node_modules" \
		node "$lib/issuer.cjs" "$origin" "$1" "$client_secret"
	await "oidc-provider to listen" grep -q '^ready ' "$issuer_log"
	read -r _ issuer gate < <(grep '^ready ' "$issuer_log")
	export BROWSER=$lib/browser.mjs
	: >"$INTEROP_DIR/browser.log"
}

# tokens expire|shorten|revoke ends the access tokens early, makes new ones last
# for 3 s, or takes back every grant.
tokens() { node -e 'fetch(process.argv[1]).then(r => process.exit(r.ok ? 0 : 1))' "$gate/control/$1"; }

times_logged() { grep -c "^$1" "$issuer_log" || true; }

# logged COUNT EVENT holds if the issuer has printed that so many times.
logged() {
	(($(times_logged "$2") == $1)) && return
	grep -v -e '^token ' -e '^asked' -e '^oidc-provider' "$issuer_log"
	fail "the issuer logged \"$2\" $(times_logged "$2") times, not $1"
}

browsers_opened() { (($(grep -c '^opened ' "$INTEROP_DIR/browser.log") == $1)) || fail "the browser was not opened $1 times"; }

# works NAME makes a call that needs a good token.
works() {
	exits 0 mcpknock call "$1" echo message=through
	prints 'Echo: through'
}

# no_token_leaked NAME looks for every token issued, and the client's secret, in
# what mcpknock can be made to print and in its files.
no_token_leaked() {
	local secrets=$INTEROP_DIR/secrets
	{ sed -n 's/^token //p' "$issuer_log" && echo "$client_secret"; } >"$secrets"
	{ mcpknock show "$1" && mcpknock show "$1" --json && mcpknock log --wire && mcpknock probe "$1" --json; } >printed 2>&1 ||
		fail "could not describe $1: $(cat printed)"
	! grep -rlFf "$secrets" --exclude=secrets.json "$HOME" || fail "the files above hold a token"
}

# begin_sign_in ARGUMENT... starts mcpknock, and waits until it has printed a
# page of the issuer's, which becomes $page. Its stdin is the descriptor $keyboard.
begin_sign_in() {
	local log=$INTEROP_DIR/sign-in.log
	[[ -p $INTEROP_DIR/keyboard ]] || mkfifo "$INTEROP_DIR/keyboard"
	exec {keyboard}<>"$INTEROP_DIR/keyboard"
	background "$log" "$MCPKNOCK_BIN" "$@" --timeout 60s <&"$keyboard"
	await "a page to visit" grep -q "$issuer/[a-z]*?" "$log"
	page=$(grep -o -m 1 "$issuer/[a-z]*?[^ ]*" "$log")
}

# end_sign_in CODE waits for it to end, and makes its output that of `exits`.
end_sign_in() {
	local last=$((${#started[@]} - 1)) got=0
	wait "${started[last]}" || got=$?
	unset "started[last]"
	exits 0 cat "$INTEROP_DIR/sign-in.log"
	((got == $1)) || fail "exit code $got, not $1"
}

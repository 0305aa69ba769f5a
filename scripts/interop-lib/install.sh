# Installs what a check asks for, unless it is there already.

node_major=22

# Package managers find their settings and caches in the real home.
real_home=$HOME
with_real_home() { HOME=$real_home "$@"; }

node_is_recent() {
	local version
	version=$(node --version 2>/dev/null) || return 1
	version=${version#v}
	((${version%%.*} >= node_major))
}

need_node() {
	node_is_recent && return
	local prefix=$MCPKNOCK_TOOLS/node-$node_major
	PATH=$prefix/bin:$PATH
	node_is_recent && return
	command -v micromamba >/dev/null || fail "this check needs Node $node_major or newer, or micromamba to install it"
	with_real_home micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "nodejs=$node_major"
	hash -r
}

npm_prefix() { echo "$MCPKNOCK_TOOLS/npm/${1//\//+}"; }

# need_npm PACKAGE@VERSION puts the package's programs on the PATH.
need_npm() {
	need_node
	local prefix
	prefix=$(npm_prefix "$1")
	if [[ ! -e $prefix/installed ]]; then
		mkdir -p "$prefix"
		with_real_home npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund "$1"
		touch "$prefix/installed"
	fi
	PATH=$prefix/node_modules/.bin:$PATH
}

# need_debian PROGRAM PACKAGE installs the package if the program is missing.
# It does not reach for sudo: that is for the person to decide.
need_debian() {
	command -v "$1" >/dev/null && return
	if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
		fail "this check needs $1: on Debian, apt-get install $2"
	fi
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$2"
}

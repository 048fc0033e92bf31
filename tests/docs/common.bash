# What the tests of the manual and of completion share. They run in an empty directory, with the
# built gpusol first on PATH and the fake driver as it is by default.
# shellcheck shell=bash

build=$PWD
# shellcheck disable=SC2034 # for the tests
source=$(realpath "${srcdir:-..}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
export PATH=$build:$PATH LD_LIBRARY_PATH=$build/tests/fake FAKE='' LC_ALL=C

skip() {
	echo "skipped: $*"
	exit 77
}

# A test goes on after this, so that one run shows all that is wrong. It works in subshells too.
complain() {
	echo "$*" | tee -a "$scratch/complaints"
}

finish() {
	[ ! -e "$scratch/complaints" ]
}

commands() {
	gpusol --help | awk '/^Commands:/, /^$/ { if (/^  [a-z]/) print $1 }'
}

# long_options [COMMAND]
long_options() {
	gpusol "$@" --help | sed -nE 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p'
}

#!/bin/bash
# Holds what users see to the files beside this one, or with --rewrite makes those anew. Runs in the
# build directory.
set -euo pipefail

expected=$(realpath "${srcdir:-..}/tests/expected")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

export LD_LIBRARY_PATH=$PWD/tests/fake PATH=$PWD:$PATH
# The machine is a made-up one, without a PCI bus or network ports.
export HWLOC_FSROOT=$work HWLOC_COMPONENTS=synthetic,stop HWLOC_SYNTHETIC='pack:1 core:8 pu:1'
cd "$work"
mkdir new
cp "$expected/../data/plain.ptx" .
echo 'n[1-5]' >hosts

# Masks what differs from run to run.
mask() {
	sed -E -e 's/[0-9]{4}-[0-9-]{5}T[0-9:]{8}Z/TIME/; s/gpusol [0-9]+\.[0-9.]+/gpusol VERSION/' \
		-e '/Worker on CPU/d; /^Versions/,/^Time/{/^Time/!d}'
}

show() {
	local status=0

	echo "\$ gpusol $*"
	gpusol "$@" 2>&1 || status=$?
	echo "exit status $status"
}

finish() {
	[ -z "$arguments" ] || {
		# shellcheck disable=SC2086 # a list of words
		show $arguments --host-name here reports | mask >>"new/$name.txt"
		rm -r reports
	}
}

name='' arguments='' count=0
while IFS= read -r line; do
	case $line in
	'' | '#'*) ;;
	$'\t'*)
		IFS='|' read -r host fake command <<<"$line"
		read -r host <<<"$host"
		read -r fake <<<"$fake"
		read -ra command <<<"$command"
		echo "# $host: $fake${arguments:+: ${command[*]}}" >>"new/$name.txt"
		export FAKE="l2=2048;memory=700000;region_bytes=65536;uuid=${host#n};$fake"
		if [ -z "$arguments" ]; then
			show "${command[@]}" --host-name "$host" --no-pin | mask >>"new/$name.txt"
		else
			mkdir -p reports
			gpusol "${command[@]}" --host-name "$host" -o "reports/$((++count)).json" >/dev/null 2>&1 || true
		fi
		;;
	*)
		finish
		read -r name arguments <<<"$line"
		;;
	esac
done <"$expected/cases"
finish

if [ "${1:-}" = --rewrite ]; then
	rm -f "$expected"/*.txt
	cp new/* "$expected"
else
	diff -ru --exclude=cases --exclude=run.sh "$expected" new
fi

#!/bin/sh
# Gives each command's SVG to xmllint and its metrics to promtool. Runs in the build directory.
set -eu

for tool in xmllint promtool; do
	if ! command -v $tool >/dev/null; then
		echo "skipped: no $tool"
		exit 77
	fi
done
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

export LD_LIBRARY_PATH="$PWD/tests/fake"
FAKE=$(printf 'gpus=2;1:corrupt=cuGraphLaunch;name=<a b="\\n">&\033\377')
export FAKE

while read -r command; do
	echo "gpusol $command"
	rm -f "$out"/r.*
	# shellcheck disable=SC2086 # the words of a command line
	./gpusol $command -o "$out/r.svg" -o "$out/r.prom" -o "$out/${command%% *}.json" \
		>/dev/null </dev/null || [ $? != 2 ]
	xmllint --noout "$out/r.svg"
	promtool check metrics <"$out/r.prom"
	# promtool does not look for repeated series.
	if grep 'duplicate="' "$out/r.prom"; then
		exit 1
	fi
done <<END
info
topo
copy
occupancy -m ptx:tile16
host
peer
sweep -s 4K:16K --batch 1,4
streams
memory --duration 0.2
check --quick
compare $out/check.json
END

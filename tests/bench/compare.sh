#!/bin/bash
# The time and memory of comparing fleets of eight-GPU check reports. Run it from the build
# directory, after "make check". Arguments are the numbers of hosts: 1000 and 10000 if none.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# This much memory makes 17 regions, as an H200 has.
FAKE='gpus=8;nvlinks=18;memory=9500000' LD_LIBRARY_PATH=tests/fake \
	./gpusol check --brief -o "$work/model"
echo "one report has $(wc -c <"$work/model") bytes"

# measure WHAT ARGUMENT...
measure() {
	printf '%6d hosts, %-22s' "$hosts" "$1:"
	tests/bench/cost ./gpusol compare "${@:2}" 2>&1 >"$work/out" | grep '^cost' || [ $? = 1 ]
}

[ $# != 0 ] || set -- 1000 10000
for hosts; do
	mkdir "$work/$hosts"
	tests/bench/make_fleet "$work/model" "$hosts" "$work/$hosts"
	measure "a directory" "$work/$hosts"
	grep -A 1 '^Verdict' "$work/out"
	find "$work/$hosts" -type f -exec cat {} + | measure "one stream" -
	measure "a directory to JSON" --json "$work/$hosts"
	rm -r "${work:?}/$hosts"
done

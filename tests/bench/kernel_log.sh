#!/bin/bash
# The time and memory of a check that has no GPU to measure, and so only reads a large kernel log.
# Run it from the build directory, after "make check". Arguments are the sizes in MB.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LD_LIBRARY_PATH=tests/fake FAKE=gpus=0

# measure WHAT FILLING: the filling over and over, and then one fault.
measure() {
	head -c "${megabytes}MB" < <(yes "$2") >"$work/log"
	printf '\n[ 9.0] NVRM: Xid (PCI:0000:a0:00): 48, the last line\n' >>"$work/log"
	printf '%5d MB of %-14s' "$megabytes" "$1:"
	{ tests/bench/cost ./gpusol check --json --kernel-log "$work/log" >"$work/out"; } 2>&1 |
		grep ^cost || true
	grep -q 'the last line' "$work/out"
}

[ $# != 0 ] || set -- 10 100
for megabytes; do
	measure "other lines" "Nov  3 10:00:00 n1 kernel: [ 1234.500000] eth0: renamed from veth1a2b3c4"
	measure "faults" "2026-11-03T10:00:00+0000 n1 kernel: NVRM: Xid (PCI:0000:a0:00): 13, Graphics"
done

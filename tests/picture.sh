#!/bin/bash
# Remakes docs/fleet.png from simulated nodes. Run it from the build directory, after "make check".
# It needs chromium and pngquant.
set -euo pipefail

picture=$(realpath "$(dirname "$0")/../docs")/fleet.png
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LD_LIBRARY_PATH=$PWD/tests/fake PATH=$PWD:$PATH
export HWLOC_FSROOT=$work HWLOC_COMPONENTS=synthetic,stop HWLOC_SYNTHETIC='pack:1 core:8 pu:1'
cd "$work"
mkdir reports

declare -A faults=([03]='5:wrong_sm=77' [07]='2:speed=0.9')
for node in {01..08}; do
	FAKE="gpus=8;nvlinks=18;l2=2048;memory=700000;region_bytes=65536;uuid=${node#0};${faults[$node]:-}" \
		gpusol check --brief --host-name "node$node" -o reports/%h.json || [ $? = 1 ]
done
gpusol compare reports -o fleet.html >/dev/null || [ $? = 1 ]

# Chromium's sandbox does not start as root.
[ "$(id -u)" != 0 ] || as_root=--no-sandbox
chromium --headless ${as_root:+"$as_root"} --user-data-dir="$work/profile" --hide-scrollbars \
	--window-size=1100,820 --screenshot=fleet.png fleet.html 2>/dev/null
pngquant --force --strip --output "$picture" 64 fleet.png

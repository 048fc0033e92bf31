#!/bin/sh
# The headline figures of gpusol sweep, on GPU 0. Usage: sweep.sh [GPUSOL]
set -eu

gpusol=${1:-./gpusol}

# Prints the path, method, GB/s and median microseconds of each point.
points() {
	"$gpusol" sweep --gpu 0 --format csv "$@" | awk -F, '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		$1 == "sweep" { print $at["path"], $at["method"], $at["payload_gbps"], $at["latency_us"] }'
}

# Sets the second point beside the first.
pair() {
	echo "$1"
	shift
	points "$@" | awk '
		NF < 4 { print "  " $1, $2 ": not measured"; exit 1 }
		{ printf "  %s %s: %s GB/s, %s us", $1, $2, $3, $4 }
		NR == 1 { first = $3; print "" }
		NR == 2 { printf ", %.3f times the rate\n", $3 / first }
		END { exit NR != 2 || NF < 4 }'
}

pair "16,384 scattered blocks of 4 KiB" --size 4K --batch 16384 --method driver,ptx:list
pair "One block of 4 KiB" --size 4K --batch 1 --method driver,ptx:resident
pair "1 GiB to another process" --size 1G --batch 1 --method driver --path local,ipc

start=$(date +%s%N)
"$gpusol" sweep --gpu 0 >/dev/null
echo "The default sweep: $((($(date +%s%N) - start) / 1000000)) ms"

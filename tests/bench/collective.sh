#!/bin/bash
# The all-reduce of "gpusol collective --self" beside PyTorch's, with PyTorch's own NCCL, in turns.
# Needs a GPU, PyTorch, and gpusol on PATH. The argument is the number of turns.
set -euo pipefail

sizes=($((1 << 20)) $((16 << 20)) $((256 << 20)))
list=$(IFS=, && echo "${sizes[*]}")
GPUSOL_NCCL=$(python3 -c 'import nvidia.nccl; print(*nvidia.nccl.__path__)')/lib/libnccl.so.2
export GPUSOL_NCCL

echo "program bytes microseconds"
for _ in $(seq "${1:-3}"); do
	gpusol collective --self --gpu 0 --op all_reduce --size "$list" --json |
		python3 -c 'import json, sys
for table in json.load(sys.stdin)["tables"]:
    for row in table["rows"] if table["name"] == "collective" else []:
        print("gpusol", row["bytes"], row["time_us"])'
	python3 "$(dirname "$0")/collective.py" "${sizes[@]}" | sed 's/^/pytorch /'
done

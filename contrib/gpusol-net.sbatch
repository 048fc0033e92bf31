#!/bin/bash
# Tests the network between the nodes of an allocation, and names the ports that are bad with every
# partner. It takes three nodes to tell which end of a pair is at fault. Then it runs an all-reduce
# across all the nodes, and across fewer if that is slow. Arguments go to "gpusol net":
#
#   sbatch --nodelist 'node[001-128]' --gpus-per-node 8 gpusol-net.sbatch
#
# The job's exit status is that of "gpusol compare", or 1 if the all-reduce finds a fault. It drains
# nothing. It leaves these in the directory gpusol-net-JOBID:
#
#   reports          every node's report; "gpusol report --host NAME reports" shows one
#   hosts            the nodes that should have sent one
#   fleet.html       the comparison, which is also in fleet.json and the job's output
#   bad-hosts        the nodes that fail the comparison, as a list for scontrol
#   all-reduce.json  the first node's report of "gpusol collective", also in the job's output
# For many rounds or sizes, give a longer "sbatch --time".
#
#SBATCH --job-name=gpusol-net
#SBATCH --exclusive
#SBATCH --no-kill
#SBATCH --time=20
set -euo pipefail

gpusol=/usr/local/bin/gpusol
results=gpusol-net-$SLURM_JOB_ID
mkdir -p "$results"
echo "$SLURM_JOB_NODELIST" >"$results/hosts"

# A secret for this job alone. It reaches the nodes in srun's environment.
GPUSOL_SECRET=$(od -An -N16 -tx8 /dev/urandom)
export GPUSOL_SECRET

# Only the largest transfer is compared, so by default no other is measured.
[[ " $*" =~ \ (-s|--size|--batch) ]] || set -- --size 4M --batch 16 "$@"

# The pairs have half of the job's time and the all-reduce a third, which leaves some for the
# comparison. 0 is no limit.
end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs "$SLURM_JOB_ID" --format %e) || true
minutes=0
[[ ! $end =~ ^[0-9]+$ ]] || minutes=$(((end - $(date +%s)) / 60 + 1))

# on_every_node MINUTES COMMAND...: a node that fails, hangs or dies must not end the others, nor
# this script. The reports name it.
on_every_node() {
	srun --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 \
		--label --no-kill --kill-on-bad-exit=0 --wait=0 --time="$1" --export=ALL \
		"$gpusol" "${@:2}" --json </dev/null
}

on_every_node $(((minutes + 1) / 2)) net "$@" >"$results/reports" || true
all_reduce=0
on_every_node $(((minutes + 2) / 3)) collective --op all_reduce |
	sed -n 's/^ *0: //p' >"$results/all-reduce.json" || all_reduce=$?

status=0
"$gpusol" compare --expect-hosts "$results/hosts" --bad-hosts -o "$results/fleet.json" \
	-o "$results/fleet.html" "$results/reports" >"$results/bad-hosts" || status=$?
"$gpusol" report "$results/fleet.json"
"$gpusol" report "$results/all-reduce.json" || true
exit $((all_reduce == 1 ? 1 : status))

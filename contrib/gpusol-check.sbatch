#!/bin/bash
# Checks every node of an allocation, and compares the results. Arguments go to "gpusol check":
#
#   sbatch --nodelist 'node[001-128]' --gpus-per-node 8 gpusol-check.sbatch --expect-gpus 8
#
# The job's exit status is that of "gpusol compare". It drains nothing. It leaves these in the
# directory gpusol-JOBID:
#
#   reports        every node's report; "gpusol report --host NAME reports" shows one
#   hosts          the nodes that should have sent one
#   fleet.html     the comparison, which is also in fleet.json and the job's output
#   bad-hosts      the nodes that fail, as a list for scontrol
#
#SBATCH --job-name=gpusol
#SBATCH --exclusive
#SBATCH --no-kill
#SBATCH --time=15
set -euo pipefail

results=gpusol-$SLURM_JOB_ID
mkdir -p "$results"
echo "$SLURM_JOB_NODELIST" >"$results/hosts"

# --label keeps the nodes' lines apart, so no shared file system is needed. A node that fails,
# hangs or dies must not end the others, nor this script: the comparison names it.
srun --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 \
	--label --no-kill --kill-on-bad-exit=0 --wait=0 --time=10 \
	gpusol check --json "$@" >"$results/reports" </dev/null || true

status=0
gpusol compare --expect-hosts "$results/hosts" --bad-hosts -o "$results/fleet.json" \
	-o "$results/fleet.html" "$results/reports" >"$results/bad-hosts" || status=$?
gpusol report "$results/fleet.json"
exit $status

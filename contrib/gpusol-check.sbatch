#!/bin/bash
# Checks every node of an allocation, and compares the results. Arguments go to "gpusol check":
#
#   sbatch --nodelist 'node[001-128]' --gpus-per-node 8 gpusol-check.sbatch --spec hgx-h200.spec
#
# The job's exit status is that of "gpusol compare". It drains nothing. It leaves these in the
# directory gpusol-JOBID:
#
#   reports        every node's report; "gpusol report --host NAME reports" shows one
#   hosts          the nodes that should have sent one
#   fleet.html     the comparison, which is also in fleet.json and the job's output
#   bad-hosts      the nodes that fail, as a list for scontrol
#   returns.csv    the cards and nodes to send back
# A contract must be where all nodes can read it. A node has ten minutes, and the time of the
# burn-in. The job has the partition's default time limit; if that is too short for the burn-in, the
# job ends at once, and asks for "sbatch --time".
#
#SBATCH --job-name=gpusol
#SBATCH --exclusive
#SBATCH --no-kill
set -euo pipefail

gpusol=/usr/local/bin/gpusol
results=gpusol-$SLURM_JOB_ID
mkdir -p "$results"
echo "$SLURM_JOB_NODELIST" >"$results/hosts"

# gpusol takes any clear abbreviation of an option, and the last one counts.
spec=
duration=
previous=
for word; do
	case $previous=$word in
	*=--sp*=*) spec=${word#*=} ;;
	*=--du*=*) duration=${word#*=} ;;
	--sp*=*=* | --du*=*=*) ;;
	--sp*) spec=$word ;;
	--du*) duration=$word ;;
	esac
	previous=$word
done

# The longer of the option's and the contract's, in minutes, rounded up.
burn_in=$({
	echo "burn-in=$duration"
	[ -z "$spec" ] || tr -cd '[:alnum:]=.#\n-' <"$spec"
} | awk -F= 'tolower($1) ~ /^burn-?in$/ {
	unit = tolower($2)
	sub(/^[-+.0-9e]* */, "", unit)
	seconds = $2 * (unit ~ /^m/ ? 60 : unit ~ /^h/ ? 3600 : unit ~ /^d/ ? 86400 : 1)
	most = seconds > most ? seconds : most
} END { print int((most + 59) / 60) }')
end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs "$SLURM_JOB_ID" --format %e) || true
if [[ $end =~ ^[0-9]+$ ]] && ((burn_in && end < $(date +%s) + 60 * (burn_in + 2))); then
	echo "the job would end before its burn-in: give sbatch --time=$((burn_in + 15))" >&2
	exit 2
fi

# --label keeps the nodes' lines apart, so no shared file system is needed. A node that fails,
# hangs or dies must not end the others, nor this script: the comparison names it.
srun --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 \
	--label --no-kill --kill-on-bad-exit=0 --wait=0 --time=$((burn_in + 10)) \
	"$gpusol" check --json "$@" >"$results/reports" </dev/null || true

status=0
"$gpusol" compare --expect-hosts "$results/hosts" --bad-hosts -o "$results/fleet.json" \
	-o "$results/fleet.html" --returns "$results/returns.csv" ${spec:+--spec "$spec"} \
	"$results/reports" >"$results/bad-hosts" || status=$?
"$gpusol" report "$results/fleet.json"
exit $status

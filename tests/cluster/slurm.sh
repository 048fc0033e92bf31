#!/bin/bash
# Runs the batch scripts and the epilog of contrib/ under a real munge, slurmctld and slurmd, on
# three nodes with the fake driver. Run it as root, from a build directory that has the fakes.
#
# All of it lives in namespaces of its own: the network has only loopback, the mounts are private,
# and every daemon dies with this script.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [ "${1:-}" != inside ]; then
	work=$(mktemp -d /tmp/gpusol-slurm-XXXXXX)
	trap 'rm -rf "$work"' EXIT
	BUILD=$PWD SOURCE=$(realpath "$(dirname "$0")/../..") timeout --signal=KILL 400 \
		unshare --net --uts --ipc --pid --fork --kill-child --mount-proc "$0" inside "$work"
	exit
fi

work=$2
nodes=(node1 node2 node3)
cd "$work"
chmod 755 .
unset "${!SLURM_@}" "${!SBATCH_@}"
export SLURM_CONF=$work/slurm.conf

give_up() {
	echo "FAIL: $*"
	squeue --format '%i %T %R' || true
	tail -n 25 ./*.log ./*.out
	exit 1
}

# await WHAT COMMAND...
await() {
	local deadline=$((SECONDS + 90))

	until "${@:2}" >/dev/null 2>&1; do
		((SECONDS < deadline)) || give_up "waited in vain for $1"
		sleep 0.2
	done
}

# expect WHAT TEXT PATTERN
expect() {
	# shellcheck disable=SC2053 # a pattern
	[[ $2 == $3 ]] || give_up "$1: '$2' is not '$3'"
	echo "ok: $1"
}

isolate() {
	ip link set lo up
	# Without a second address, the resolver takes IPv4 to be absent.
	ip address add 127.0.0.2/8 dev lo
	hostname localhost
	echo "127.0.0.1 localhost ${nodes[*]}" >hosts
	mount --bind hosts /etc/hosts
	# The epilog finds its settings where it does on a real node, and no system log hears it.
	mkdir default bin
	echo "PATH=$work/bin:\$PATH" >default/gpusol
	mount --bind default /etc/default
	printf '#!/bin/sh\nshift 2\n{ [ $# = 0 ] && cat || echo "$*"; } >>%s\n' "$work/syslog.log" >bin/logger
	cat >bin/gpusol <<-EOF
		#!/bin/sh
		echo "\$*" >>$work/\$(hostname).calls
		# The fake does not read Slurm's variable. No job here has GPU 1 without GPU 0.
		[ "\${CUDA_VISIBLE_DEVICES:-}" = 0 ] && gpus=1 || gpus=2
		[ "\$1" != net ] || . $work/\$(hostname).net
		FAKE="gpus=\$gpus;\$(cat $work/\$(hostname).fake)" LD_LIBRARY_PATH=$BUILD/tests/fake \\
			exec $BUILD/gpusol "\$@"
	EOF
	chmod +x bin/*
	PATH=$work/bin:$PATH
	make -s -C "$BUILD" install-contrib docdir="$work" bindir="$work/bin" >/dev/null
	chmod +x contrib/gpusol-epilog
	touch {localhost,node1,node2,node3}.fake syslog.log
	# Slurm wants a device file for each GPU.
	ln -s /dev/null gpu0
	ln -s /dev/zero gpu1
}

configure() {
	cat >slurm.conf <<-EOF
		ClusterName=gpusol
		SlurmctldHost=localhost
		SlurmctldPort=16817
		CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
		AuthInfo=socket=$work/munge.socket
		SlurmUser=root
		StateSaveLocation=$work/state
		SlurmdSpoolDir=$work/spool-%n
		SlurmctldPidFile=$work/slurmctld.pid
		SlurmdPidFile=$work/%n.pid
		SlurmctldLogFile=$work/slurmctld.log
		SlurmdLogFile=$work/%n.log
		SlurmdParameters=config_overrides
		MessageTimeout=30
		MailProg=/bin/true
		MpiDefault=none
		ProctrackType=proctrack/pgid
		TaskPlugin=task/none
		SelectType=select/cons_tres
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		GresTypes=gpu
		Epilog=$work/contrib/gpusol-epilog
		NodeName=node[1-3] Port=[16821-16823] CPUs=1 Gres=gpu:2
		PartitionName=all Nodes=ALL Default=YES
	EOF
	echo "Name=gpu File=$work/gpu[0-1]" >gres.conf
}

# Prints a line for each node, with its state and the reason for that.
states() {
	sinfo --noheader --Node --format '%N %T %E' "$@"
}

is_quiet() {
	[ -z "$(squeue --noheader)" ] && [ "$(states | grep -cE ' (idle|drained) ')" = 3 ]
}

start() {
	mkdir state "${nodes[@]/#/spool-}"
	mungekey --create --keyfile munge.key
	munged --foreground --key-file munge.key --socket "$work/munge.socket" \
		--pid-file munge.pid --seed-file munge.seed 2>munge.log &
	await munged munge --no-input --socket munge.socket
	slurmctld -D >/dev/null 2>&1 &
	for node in "${nodes[@]}"; do
		unshare --uts sh -c "hostname $node && exec slurmd -D -N $node" >/dev/null 2>&1 &
	done
	await "the nodes" is_quiet
}

# submit ARGUMENT...: runs a job and its epilogs to their end. Sets `job` and `status`.
submit() {
	job=$(sbatch --parsable "$@")
	await "job $job" is_quiet
	status=$(scontrol show job "$job" | sed -n 's/.* ExitCode=\([0-9]*\):0.*/\1/p')
}

check_all() {
	submit --nodes 3 --gpus-per-node 2 contrib/gpusol-check.sbatch --expect-gpus 2
}

# network NODE MILLISECONDS: the node has one port, and each put takes that long.
network() {
	local port=sys/class/infiniband/mlx5_4/ports/1

	mkdir -p $port
	echo '4: ACTIVE' >$port/state
	cat >"$1.net" <<-EOF
		export LD_PRELOAD=$BUILD/tests/fake/ucx.so FAKE_UCX_CUDA=1 FAKE_UCX_DELAY=$2
		export HWLOC_FSROOT=$work HWLOC_XMLFILE=$SOURCE/tests/data/two-sockets.xml
		export HWLOC_COMPONENTS=xml,stop UCX_TLS=tcp
	EOF
}

test_network() {
	submit --nodes 3 --gpus-per-node 2 contrib/gpusol-net.sbatch \
		--gpu 1 --size 4K --batch 1 --method put --no-pin "$@"
}

isolate
configure
start

check_all
expect "a healthy cluster passes" "$status $(cat "gpusol-$job/bad-hosts")" "0 "
expect "all nodes are compared" "$(cat slurm-*.out)" "*pass, for 6 GPUs in 3 hosts*"
expect "the epilog ran" "$(cat node3.calls)" "*check --quick --brief*"
expect "healthy nodes stay in service" "$(states | grep -c ' idle ')" 3

submit --nodes 1 --gpus-per-node 2 --time 30 contrib/gpusol-check.sbatch --duration 1h
expect "a job that is too short for its burn-in says so" "$status $(cat "slurm-$job.out")" \
	"2 *give sbatch --time=75"

# A delivery, as docs/bring-up.md takes it: the contract, a bad card, its repair and the retest.
printf 'gpus = 2\r\nmodel = H200\r\nburn-in = 1s\r\nlimit.copy = 4200 GB/s\r\n' >order.spec
echo '1:wrong_sm=77' >node2.fake
submit --nodes 3 --gpus-per-node 2 contrib/gpusol-check.sbatch --spec order.spec
first=gpusol-$job
expect "a bad card fails the delivery" "$status $(cat "$first/bad-hosts")" "1 node2"
expect "it is to be sent back" "$(cat "$first/returns.csv")" "*card,node2,1,1650000000002,*SM 77*"
expect "the page has the contract" "$(cat "$first/fleet.html")" "*The contract*4200 GB/s*"
: >node2.fake
submit --nodelist node2 --gpus-per-node 2 contrib/gpusol-check.sbatch --spec order.spec
sign() {
	gpusol compare --spec order.spec --expect-hosts "$first/hosts" -o signed.html "$@" \
		"$first/reports" "gpusol-$job/reports" || true
}
expect "a retest alone clears nothing" "$(sign)" "Verdict: fail*"
echo "1650000000002 $(date -u +%F)" >cleared
expect "the cleared card passes with its retest" "$(sign --cleared cleared)" "Verdict: pass*"

echo 'Burn-In = 2 h' >long.spec
submit --nodes 1 --gpus-per-node 2 --time 30 contrib/gpusol-check.sbatch --spec=long.spec
expect "the contract's burn-in counts too" "$status $(cat "slurm-$job.out")" "2 *--time=135"

network node1 50
network node2 50
network node3 200
# What is listened on in mid-transfer.
echo "export FAKE_UCX_AT=4096 FAKE_UCX_COMMAND='ss -Hltnp >$work/ports'" >>node1.net
test_network
expect "a slow port fails its node alone" "$status $(cat "gpusol-net-$job/bad-hosts")" "1 node3"
expect "the port is named" "$(cat "gpusol-net-$job/fleet.json")" \
	"*fail (net port mlx5_4:1) on node3, GPU 1*"
expect "the all-reduce crosses all the nodes" "$(cat "gpusol-net-$job/all-reduce.json")" \
	'*"nodes": 3,*"ranks": 6,*"status": "ok"*'
expect "the ranks listen on their nodes' address alone" \
	"$(awk '/gpusol/ { sub(/:[0-9]*$/, "", $4); print $4 }' ports | sort -u)" 127.0.0.1

network node3 1
echo exit >node1.net
test_network --timeout 4
expect "the others go on without a dead node" \
	"$status $(grep -c '^[12]: .*"transport": "tcp"' "gpusol-net-$job/reports")" "3 2"
expect "the dead node is named" "$(cat "gpusol-net-$job/fleet.json")" "*no report came*"

echo '1:speed=0.6' >node2.fake
rm node2.calls
submit --nodelist node2 --wrap true
expect "a job without GPUs is not followed by a check" "$(echo node2.call*)" 'node2.call\*'
submit --nodelist node2 --gpus 1 --wrap true
expect "another job's GPU is left alone" "$(states --nodes node2)" "node2 idle*"

echo 'processes=1' >node3.fake
check_all
expect "a slow GPU fails the job" "$status $(cat "gpusol-$job/bad-hosts")" "1 node2"
expect "a busy node is unknown" "$(cat "slurm-$job.out")" "*1 host is unknown: node3*"
expect "the faulty node is drained with gpusol's reason" "$(states --nodes node2)" \
	"node2 drained gpusol: fail: GPU 1 *"
expect "a busy node is logged" "$(cat syslog.log)" "*status 3: unknown*"
expect "the others stay in service" "$(states | grep -c ' idle ')" 2
expect "only loopback is listened on" "$(ss -Hltn | awk '$4 !~ /^127\./')" ""

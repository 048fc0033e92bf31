/* gpusol net: two real processes, and the real UCX, on the loopback. Rates are not tested. */
#include <arpa/inet.h>
#include <unistd.h>

#include "process/wire.h"
#include "support/harness.h"

#define SECRET "correct-horse"

/*
 * "listen ARGUMENTS" starts a listener, "call ARGUMENTS" measures against it, and "ended" waits for
 * it and keeps the exit status. "faulty" puts tests/fake/ucx.c around UCX. After a failure a
 * worker exits without closing UCX, whose leaks therefore do not count.
 */
#define SHELL                                                                                      \
	"export GPUSOL_SECRET=" SECRET " ASAN_OPTIONS=intercept_tls_get_addr=0; "                  \
	"printf 'leak:libuc%%s.so\\n' s t p >leaks; "                                              \
	"export LSAN_OPTIONS=suppressions=$PWD/leaks:print_suppressions=0; "                       \
	"faulty() { export LD_PRELOAD=$BUILD/tests/fake/ucx.so "                                   \
	"ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0; }; "                                \
	"listen() { gpusol net --listen 127.0.0.1:0 --host-name there --json \"$@\" "              \
	">listener.json 2>listener.err & pid=$!; "                                                 \
	"until grep -qs listening listener.err; do kill -0 $pid || exit 9; sleep 0.02; done; "     \
	"address=$(sed -n 's/.*listening on //p' listener.err); }; "                               \
	"call() { gpusol net --connect $address --host-name here --json \"$@\"; }; "               \
	"ended() { status=$?; for i in $(seq 1000); do [ -s listener.json ] || sleep 0.02; done; " \
	"[ -s listener.json ] || kill $pid; wait $pid; echo $? >listener.status; return $status; " \
	"}; "
#define HOST " --memory host "
#define ONE_POINT HOST "--size 4K --batch 1 --method put "
#define GPUS SHELL "faulty; export FAKE_UCX_CUDA=1; "
#define WHILE_LIVES(pid) "while grep -qs State:.[^Z] /proc/" pid "/status; do sleep 0.02; done"
#define ROOMY "memory=16777216;"

const char *skip_reason(void)
{
	/* NOLINTNEXTLINE(cert-env33-c): UCX must not be loaded into the test itself */
	return system("pkg-config --atleast-version 1.13 ucx") ? "UCX is not installed" : NULL;
}

static struct result listener(void)
{
	return shell(NULL, "cat listener.json; cat listener.err >&2; exit $(cat listener.status)");
}

static const char *reason_of(struct result run, const char *match)
{
	return get_text(the_row(run.report, "sweep", match), "reason");
}

START_TEST(puts_and_gets_go_by_tcp_without_a_driver)
{
	struct result run = shell(NULL, SHELL "export UCX_TLS=tcp; listen" HOST "; call" HOST
					      "-s 4097,64K --batch 3 --threads 1,2; ended");
	struct result other = listener();

	assert_status(run, 0);
	assert_status(other, 0);
	ck_assert_str_eq(run.err, "");
	ck_assert(get_flag(run.report, "complete") && get_flag(other.report, "complete"));
	ck_assert_uint_eq(count_rows(run.report, "sweep",
				     "{'status': 'ok', 'path': 'net', 'peer_host': 'there', "
				     "'transport': 'tcp', 'device': 'lo', 'staged': null}"),
			  8);
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'method': 'get'}"), 4);
	ck_assert_uint_eq(count_rows(run.report, "model", "{'path': 'net', 'points': 2}"), 4);
	assert_contains(notes_of(run.report), "Data went by TCP");
	assert_contains(notes_of(other.report), "the listener for here");
	assert_lacks(run.out, SECRET);
	assert_lacks(other.out, SECRET);
}
END_TEST

START_TEST(a_row_names_its_transport_or_a_note_says_why_not)
{
	struct result run =
		shell(NULL, SHELL "listen" HOST "; call" ONE_POINT
				  "-o a.json; ended && for format in table csv svg html "
				  "prometheus; do gpusol report -f $format a.json "
				  ">$format || exit; done");
	const json_t *row = the_row(run.report, "sweep", "{'status': 'ok'}");

	assert_status(run, 0);
	ck_assert(!get(row, "transport") == !!strstr(notes_of(run.report), "cannot tell which"));
	assert_contains(notes_of(run.report), "crossed no network port");
}
END_TEST

START_TEST(a_terminal_gets_a_screen_and_details_get_every_row)
{
	struct result run = shell(
		NULL, SHELL
		"export UCX_TLS=tcp; listen" HOST "; call" HOST
		"-s 4K:64K --batch 1,2,3,4,5 -o a.json >/dev/null; ended && "
		"test $(gpusol report a.json | wc -l) -le 60 && "
		"test $(gpusol report a.json --details | grep -c ' KiB .* [pg][ue]t ') = 50 && "
		"gpusol report a.json");

	assert_status(run, 0);
	assert_contains(run.out, "each port's best");
}
END_TEST

START_TEST(each_gpu_has_a_session_with_its_namesake)
{
	struct result run = shell(ROOMY "gpus=3", GPUS "export UCX_TLS=tcp; listen -g 1,2; "
						       "call -g 0,1 -s 4K --batch 2; ended");

	assert_status(run, 0);
	assert_status(listener(), 0);
	ck_assert_uint_eq(count_rows(run.report, "sweep",
				     "{'status': 'ok', 'memory': 'gpu', 'staged': true, "
				     "'peer_gpu': 1}"),
			  4);
	assert_contains(notes_of(run.report), "staged through the host");
}
END_TEST

START_TEST(a_gpu_that_gives_no_context_does_not_stop_the_others)
{
	struct result run =
		shell(ROOMY "gpus=2", GPUS "FAKE=\"$FAKE;0:fail=cuDevicePrimaryCtxRetain\" "
					   "listen; call -s 4K --batch 1 -m put; ended");

	assert_status(run, 3);
	assert_contains(reason_of(run, "{'gpu': 0}"), "there closed the connection");
	the_row(run.report, "sweep", "{'gpu': 1, 'status': 'ok'}");
	assert_contains(reason_of(listener(), "{'gpu': 0}"), "cuDevicePrimaryCtxRetain");
}
END_TEST

START_TEST(a_row_has_its_share_of_the_port)
{
	struct result run = shell(NULL, SHELL "mkdir -p sys/class/net/lo; "
					      "echo 800000 >sys/class/net/lo/speed; "
					      "export UCX_TLS=tcp; listen" HOST "; "
					      "HWLOC_FSROOT=$PWD HWLOC_COMPONENTS=xml,stop "
					      "HWLOC_XMLFILE=$SOURCE/tests/data/two-sockets.xml "
					      "call" ONE_POINT "--no-pin; ended");
	const json_t *row = the_row(run.report, "sweep", "{'ceiling_gbps': 100}");

	assert_near(row, "pct_of_peak", get_number(row, "payload_gbps"), 1e-4);
}
END_TEST

START_TEST(a_wrong_secret_is_named_and_the_listener_waits_on)
{
	struct result run = shell(
		NULL, SHELL "listen" HOST "; (GPUSOL_SECRET=wrong; call" ONE_POINT ">wrong; "
			    "[ $? = 3 ]) && (GPUSOL_SECRET=$(printf ' %%s\\r' $GPUSOL_SECRET); "
			    "call" ONE_POINT ">right); ended && cat wrong");

	assert_status(run, 0);
	assert_contains(run.err, "GPUSOL_SECRET is wrong");
	assert_contains(reason_of(run, "{'connected': false}"), "GPUSOL_SECRET is wrong");
	assert_status(listener(), 0);
	assert_contains(listener().err, "GPUSOL_SECRET is wrong");
}
END_TEST

START_TEST(strangers_do_not_hold_up_a_peer)
{
	write_file("strangers", "for i in {1..70}; do exec {fd}<>/dev/tcp/${1/://}; done\n"
				"echo 'GET / HTTP/1.0' >&$fd; exec \"${@:2}\"");

	struct result run = shell(NULL, SHELL "listen" HOST "; bash strangers $address gpusol net "
					      "--connect $address --timeout 9" ONE_POINT "; ended");

	assert_status(run, 0);
	assert_status(listener(), 0);
	assert_contains(listener().err, "is not gpusol net");
}
END_TEST

/* In mid-transfer, a connection to the port of the listener's UCX gets no answer. */
START_TEST(ucxs_own_port_is_shut_before_anything_is_measured)
{
	struct result run =
		shell(NULL, SHELL "export UCX_TLS=tcp port=$((31000 + $$ %% 1000)); "
				  "UCX_TCP_PORT_RANGE=$port listen" HOST "; faulty; "
				  "export FAKE_UCX_AT=4096 FAKE_UCX_COMMAND='timeout 0.5 bash -c "
				  "\": <>/dev/tcp/127.0.0.1/$port\"; echo knocked $?'; "
				  "call" ONE_POINT "; ended");

	assert_status(run, 0);
	assert_contains(run.err, "knocked 124");
}
END_TEST

START_TEST(rdma_ports_get_a_rail_each_and_relaxed_ordering)
{
	struct result run = shell(
		NULL, SHELL "listen" HOST "; faulty; export UCX_NET_DEVICES=absent0:1,absent1:1,lo "
			    "FAKE_UCX_AT=4096 FAKE_UCX_COMMAND='echo set $UCX_MAX_RMA_RAILS "
			    "$UCX_IB_PCI_RELAXED_ORDERING'; call" ONE_POINT "; ended");

	assert_status(run, 0);
	assert_contains(run.err, "set 2 on");
}
END_TEST

START_TEST(wrong_data_is_caught_at_its_destination)
{
	struct result run = shell(NULL, SHELL "listen" HOST "; faulty; FAKE_UCX_SHORT=8192 "
					      "call" HOST "-s 4K,8K,16K --batch 2; ended");

	assert_status(run, 1);
	assert_status(listener(), 1);
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'status': 'ok'}"), 4);
	assert_contains(reason_of(run, "{'status': 'corrupt', 'method': 'put'}"), "on there: ");
	assert_contains(reason_of(run, "{'status': 'corrupt', 'method': 'get'}"),
			"in the destination, the first at offset 8191");
}
END_TEST

static const struct {
	const char *transports;
	const char *command;
	const char *status;
	const char *words;
} losses[] = {
	{ "tcp", "kill -9 $pid", "error", "the peer there closed the connection" },
	{ "all", "kill -9 $pid", "error", "the peer there closed the connection" },
	{ "tcp", "kill -9 $worker", "error", "the peer there closed the connection" },
	{ "tcp", "kill -STOP $worker", "timeout", "no answer for 4 s while measuring 1 x 8 KiB" },
};

START_TEST(a_lost_listener_gives_a_row_and_earlier_rows_are_kept)
{
	struct result run = shell(
		NULL,
		SHELL "export UCX_TLS=%s; listen" HOST "; faulty; export pid FAKE_UCX_AT=8192 "
		      "FAKE_UCX_COMMAND='worker=$(cat /proc/$pid/task/$pid/children); %s'; "
		      "call" HOST "-s 4K:64K --batch 1 -m put --timeout 4; "
		      "status=$?; kill $pid; wait; exit $status",
		losses[_i].transports, losses[_i].command);

	assert_status(run, 3);
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{}"), 2);
	the_row(run.report, "sweep", "{'bytes': 4096, 'status': 'ok'}");
	assert_text(the_row(run.report, "sweep", "{'bytes': 8192}"), "status", losses[_i].status);
	assert_contains(reason_of(run, "{'bytes': 8192}"), losses[_i].words);
	ck_assert(json_is_false(get(run.report, "complete")));
}
END_TEST

static void assert_interrupted(struct result run, const char *file)
{
	assert_status(run, 3);
	assert_contains(run.err, "interrupted");
	ck_assert(json_is_false(get(run.report, "complete")));
	assert_contains(shell(NULL, "gpusol report %s", file).out,
			"This report is incomplete. Cause: interrupted");
}

/* The caller's worker runs these in mid-transfer. They last until the victim has ended. */
static const char *const interruptions[] = {
	"kill -INT $pid; " WHILE_LIVES("$pid"),
	"kill -TERM $pid; " WHILE_LIVES("$pid"),
	"kill -INT $caller; " WHILE_LIVES("$caller"),
	"kill -TERM $caller; " WHILE_LIVES("$caller"),
};

START_TEST(a_signal_on_either_side_interrupts_both)
{
	struct result run =
		shell(NULL,
		      SHELL "listen" HOST "; faulty; export pid FAKE_UCX_AT=8192 "
			    "FAKE_UCX_COMMAND='read -r _ _ _ caller _ </proc/$PPID/stat; %s'; "
			    "call" HOST "-s 4K:64K --batch 1 -m put -o caller.json; ended",
		      interruptions[_i]);

	the_row(run.report, "sweep", "{'bytes': 4096, 'status': 'ok'}");
	assert_interrupted(run, "caller.json");
	assert_interrupted(listener(), "listener.json");
}
END_TEST

START_TEST(the_gpus_that_a_lost_peer_leaves_out_are_interrupted_too)
{
	struct result run =
		shell(ROOMY "gpus=2", GPUS "listen; export pid FAKE_UCX_AT=4096 "
					   "FAKE_UCX_COMMAND='kill -9 $pid'; "
					   "call -s 4K --batch 1 -m put -o caller.json");

	assert_interrupted(run, "caller.json");
	assert_contains(reason_of(run, "{'gpu': 1, 'connected': false}"), "interrupted: ");
}
END_TEST

START_TEST(a_lost_caller_gives_the_listener_a_row)
{
	shell(NULL, SHELL "listen" HOST "; faulty; export FAKE_UCX_AT=4096 "
			  "FAKE_UCX_COMMAND='kill -9 $PPID'; call" ONE_POINT "; ended");
	assert_status(listener(), 3);
	assert_contains(reason_of(listener(), "{'peer_host': 'here'}"), "closed the connection");
}
END_TEST

START_TEST(another_version_of_ucx_gives_a_row)
{
	struct result run = shell(NULL, SHELL "listen" HOST "; faulty; FAKE_UCX_MINOR=99 "
					      "call" HOST "; ended");

	assert_status(run, 3);
	assert_contains(reason_of(run, "{}"), "of UCX, and this side has 1.99");
	assert_contains(reason_of(listener(), "{}"), "1.99");
}
END_TEST

/* The test is the listener. */
START_TEST(another_version_of_gpusol_gives_a_row)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	ck_assert(bind(listener, (struct sockaddr *)&address, size) == 0 &&
		  listen(listener, 1) == 0 &&
		  getsockname(listener, (struct sockaddr *)&address, &size) == 0);
	if (fork() == 0) {
		struct error err = { 0 };
		struct wire wire;

		wire_start(&wire, accept(listener, NULL, NULL), true, SECRET);
		wire_receive(&wire, &err);
		wire_send(&wire, json_pack("{ss}", "version", "99.0"));
		_exit(0);
	}

	struct result run =
		shell(NULL, SHELL "address=127.0.0.1:%u; call" HOST, ntohs(address.sin_port));

	assert_status(run, 3);
	assert_contains(reason_of(run, "{}"), "has version 99.0 of gpusol");
}
END_TEST

START_TEST(another_kind_of_memory_is_named_on_both_sides)
{
	struct result run = shell(ROOMY, GPUS "listen" HOST "; call; [ $? = 3 ] && "
					      "call" ONE_POINT ">/dev/null; ended");

	assert_status(run, 0);
	assert_contains(reason_of(run, "{}"), "has --memory host: give both sides the same");
	assert_contains(listener().err, "refused here, which has --memory gpu");
}
END_TEST

START_TEST(a_waiting_listener_has_one_port_and_ends_on_a_signal)
{
	struct result run =
		shell(NULL, SHELL "listen" HOST "; ls -l /proc/$pid/fd | grep -c socket; "
				  "cat /proc/$pid/task/$pid/children; "
				  "gpusol net --listen $address" HOST "; kill $pid; ended");

	ck_assert_str_eq(run.out, "1\n");
	assert_contains(run.err, "Address already in use");
	assert_status(listener(), 3);
	assert_contains(listener().err, "interrupted by SIGTERM");
}
END_TEST

START_TEST(a_ucx_without_cuda_is_named_before_any_peer_comes)
{
	struct result run = shell("", SHELL "faulty; gpusol net --listen 127.0.0.1:0");

	assert_status(run, 3);
	assert_contains(run.err, "has no CUDA support");
}
END_TEST

/* Slurm's variables stand in for it. Node 4 stops in its first session. */
START_TEST(ranks_pair_off_and_go_on_without_one_that_stalls)
{
	struct result run =
		shell(NULL, SHELL
		      "faulty; export SLURM_STEP_NODELIST='127.0.0.[1-4]' SLURM_NTASKS=4 "
		      "SLURM_JOB_ID=$$ SLURM_STEP_ID=0 UCX_TLS=tcp; "
		      "rank() { SLURM_NODEID=$(($1 - 1)) exec gpusol net" ONE_POINT
		      "--timeout 4 --host-name 127.0.0.$1 -o $1.json >/dev/null; }; "
		      "FAKE_UCX_AT=4096 FAKE_UCX_COMMAND='kill -STOP $PPID $(cat last)' rank 4 & "
		      "echo $! >last; for n in 1 2 3; do rank $n & pids=\"$pids $!\"; done; "
		      "wait $pids; kill -9 $(cat last); "
		      "gpusol compare --json --limit like-link=off *.json");

	assert_status(run, 3);
	ck_assert_msg(count_rows(run.report, "hosts", "{'verdict': 'pass'}") == 3, "%s",
		      notes_of(run.report));
	the_row(run.report, "hosts", "{'host': '127.0.0.4', 'verdict': 'unknown'}");
}
END_TEST

const struct test tests[] = {
	TEST(puts_and_gets_go_by_tcp_without_a_driver),
	TEST(a_row_names_its_transport_or_a_note_says_why_not),
	TEST(a_terminal_gets_a_screen_and_details_get_every_row),
	TEST(each_gpu_has_a_session_with_its_namesake),
	TEST(a_gpu_that_gives_no_context_does_not_stop_the_others),
	TEST(a_row_has_its_share_of_the_port),
	TEST(a_wrong_secret_is_named_and_the_listener_waits_on),
	TEST(strangers_do_not_hold_up_a_peer),
	TEST(ucxs_own_port_is_shut_before_anything_is_measured),
	TEST(rdma_ports_get_a_rail_each_and_relaxed_ordering),
	TEST(wrong_data_is_caught_at_its_destination),
	TEST_EACH(a_lost_listener_gives_a_row_and_earlier_rows_are_kept, losses),
	TEST_EACH(a_signal_on_either_side_interrupts_both, interruptions),
	TEST(the_gpus_that_a_lost_peer_leaves_out_are_interrupted_too),
	TEST(a_lost_caller_gives_the_listener_a_row),
	TEST(another_version_of_ucx_gives_a_row),
	TEST(another_version_of_gpusol_gives_a_row),
	TEST(another_kind_of_memory_is_named_on_both_sides),
	TEST(a_waiting_listener_has_one_port_and_ends_on_a_signal),
	TEST(a_ucx_without_cuda_is_named_before_any_peer_comes),
	TEST(ranks_pair_off_and_go_on_without_one_that_stalls),
	{ 0 },
};

/* What contrib/kubernetes runs. tests/cluster/kubernetes.sh has the manifests' schema. */
#include "support/contrib.h"
#include "support/harness.h"

#define FOLDER "$SOURCE/contrib/kubernetes/"
#define PLUGIN "sh contrib/kubernetes/gpusol-detector-plugin"
/* curl stands for the API server, which has the node in the file "node". */
#define DETECTOR                                                                                   \
	INSTALL_CONTRIB("$PWD")                                                                    \
	"ln -s $BUILD/gpusol; echo 'cat node' >curl; chmod +x curl; "                              \
	"export PATH=$PWD:$PATH TMPDIR=$PWD NODE_NAME=n1; "

/* Of node-problem-detector's custom plug-ins. Any status but the first two is unknown. */
enum {
	HEALTHY,
	PROBLEM,
	UNKNOWN
};
#define MESSAGE_LIMIT 80

/* Puts a script in gpusol's place. */
#define IMPOSTOR(script) "rm gpusol; echo '" script "' >gpusol; chmod +x gpusol; " PLUGIN

static const struct {
	const char *fake;
	const char *command;
	int status;
	const char *message;
} checks[] = {
	{ "gpus=2", PLUGIN, HEALTHY, "pass: 2 GPUs" },
	{ "power_limit=500000", PLUGIN, HEALTHY, "warn: GPU 0" },
	{ "power_limit=500000", PLUGIN " --strict", PROBLEM, "fail: GPU 0" },
	{ "gpus=2;1:speed=0.6", PLUGIN, PROBLEM, "fail: GPU 1" },
	{ "gpus=2;0:processes=1;1:speed=0.6", PLUGIN, PROBLEM, "fail: GPU 1" },
	{ "gpus=2", PLUGIN " --expect-gpus 8", PROBLEM, "fail: node" },
	{ "gpus=2;1:processes=1", PLUGIN, UNKNOWN, "unknown: GPU 1" },
	{ "processes=1;speed=0.3", PLUGIN, UNKNOWN, "unknown: GPU 0" },
	{ "fail=cuInit;error=803", PLUGIN, PROBLEM, "fail: node" },
	{ "fail=cuInit;error=100", PLUGIN, UNKNOWN, "unknown: node" },
	{ "", PLUGIN " --limit nonsense", UNKNOWN, "exit status 2" },
	{ "", PLUGIN " --help", UNKNOWN, "no verdict" },
	{ "", "rm gpusol; " PLUGIN, UNKNOWN, "exit status 127" },
	{ "", IMPOSTOR("exit 1"), UNKNOWN, "exit status 1" },
	{ "", IMPOSTOR("exit 0"), UNKNOWN, "no verdict" },
	{ "", IMPOSTOR("echo pass: so far; kill -9 $$"), UNKNOWN, "exit status 137" },
	{ "", IMPOSTOR("echo fail: 2; yes \xc3\xa9 | head -n 99; exit 1"), PROBLEM, "fail: 2???" },
};

START_TEST(the_plugin_keeps_to_the_detectors_protocol)
{
	struct result run = shell(checks[_i].fake, DETECTOR "%s", checks[_i].command);
	size_t length = strcspn(run.out, "\n");

	assert_status(run, checks[_i].status);
	assert_contains(run.out, checks[_i].message);
	ck_assert_uint_le(length, MESSAGE_LIMIT);
	ck_assert_str_eq(run.out + length, "\n");
}
END_TEST

/* Each run prints its exit status and its verdict. */
#define RUN "run() { said=$(FAKE=$1 " PLUGIN "); echo $? ${said%%%%:*}; }; "

START_TEST(a_failure_stands_until_a_pass)
{
	struct result run = shell("", DETECTOR RUN "for fake in processes=1 speed=0.6 processes=1 "
						   "gpus=0 gpus=1 processes=1; do run $fake; done");

	ck_assert_str_eq(run.out, "2 unknown\n1 fail\n1 fail\n1 fail\n0 pass\n2 unknown\n");
}
END_TEST

static const struct {
	const char *status;
	const char *runs;
} conditions[] = {
	{ "True", "1 fail\n0 pass\n2 unknown\n" },
	{ "False", "2 unknown\n0 pass\n2 unknown\n" },
};

START_TEST(a_new_pod_takes_the_failure_from_the_node)
{
	json_auto_t *node = json_pack("{s{s[{ssssssss}{ssssss}]}}", "status", "conditions", "type",
				      "GPUProblem", "status", conditions[_i].status, "reason",
				      "GPUCheckFailed", "message", "fail: GPU 1", "type", "Ready",
				      "status", "True", "message", "kubelet is ready");

	ck_assert_int_eq(json_dump_file(node, "node", JSON_COMPACT), 0);
	ck_assert_str_eq(shell("", DETECTOR RUN "run processes=1; run gpus=1; run processes=1").out,
			 conditions[_i].runs);
}
END_TEST

START_TEST(the_detectors_configuration_fits_the_plugin)
{
	const json_t *all =
		shell("", "sed -n '/^    {/,/^    }/p' " FOLDER "node-problem-detector.yaml")
			.report;
	const json_t *settings = get(all, "pluginConfig");
	const json_t *rule = json_array_get(get(all, "rules"), 0);
	const char *deadline =
		shell("", "sed -n 's/.*--deadline //p' " FOLDER "gpusol-detector-plugin").out;

	assert_text(all, "plugin", "custom");
	assert_text(rule, "type", "permanent");
	assert_text(json_array_get(get(all, "conditions"), 0), "type", get_text(rule, "condition"));
	assert_text(rule, "path", "/usr/bin/gpusol-detector-plugin");
	assert_near(settings, "max_output_length", MESSAGE_LIMIT, 0.5);
	ck_assert(get_flag(settings, "skip_initial_status"));
	ck_assert_double_gt(strtod(deadline, NULL), 0);
	ck_assert_double_gt(strtod(get_text(settings, "timeout"), NULL), strtod(deadline, NULL));
}
END_TEST

/* pod MANIFEST NODE: runs the manifest's gpusol as the kubelet would, with one log for both
 * streams. */
#define POD                                                                                        \
	"pod() { gpusol $(sed -n \"/args:/ { s/.*\\[//; s/[],]//g; s/\\$(NODE_NAME)/$2/p; "        \
	"}\" " FOLDER "$1) 2>&1; }; "

static const struct {
	const char *fake;
	int status;
} guarded[] = { { "", 0 }, { "speed=0.6", 1 }, { "processes=1", 3 } };

START_TEST(the_init_container_lets_only_sound_gpus_through)
{
	assert_status(shell(guarded[_i].fake, POD "pod init-container.yaml n1"),
		      guarded[_i].status);
}
END_TEST

START_TEST(the_jobs_logs_can_be_compared)
{
	struct result run = shell(
		"", POD "FAKE='gpus=8' pod job.yaml n1 >a; FAKE='fail=cuInit;error=802' pod "
			"job.yaml n2 >b; "
			"grep -q '^gpusol: cuInit' b && for p in a b; do "
			"sed \"s|^|[pod/$p/gpusol] 2026-01-31T12:00:00.123456789Z |\" $p; done | "
			"gpusol compare --json -");

	assert_status(run, 1);
	ck_assert_str_eq(run.err, "");
	assert_text(the_row(run.report, "hosts", "{'host': 'n1'}"), "verdict", "pass");
	assert_text(the_row(run.report, "hosts", "{'host': 'n2'}"), "verdict", "fail");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(the_plugin_keeps_to_the_detectors_protocol, checks),
	TEST(a_failure_stands_until_a_pass),
	TEST_EACH(a_new_pod_takes_the_failure_from_the_node, conditions),
	TEST(the_detectors_configuration_fits_the_plugin),
	TEST_EACH(the_init_container_lets_only_sound_gpus_through, guarded),
	TEST(the_jobs_logs_can_be_compared),
	{ 0 },
};

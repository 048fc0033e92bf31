/* The installed files of contrib/. tests/cluster/slurm.sh runs the scripts under a real Slurm. */
#include "support/contrib.h"
#include "support/harness.h"

static const struct {
	const char *fake;
	const char *verdict;
} nodes[] = {
	{ "gpus=8", "pass" },
	{ "gpus=8;3:processes=1", "unknown" },
	{ "gpus=8;3:speed=0.6", "fail" },
};

/* NHC evaluates what follows the first || in bash, where die marks the node as bad. */
static const char nhc[] = "die() { echo \"$2\"; exit $1; }\n"
			  "line=$(grep -v '^#' contrib/nhc.conf); set -f\n"
			  "PATH=/sbin:/usr/sbin:/bin:/usr/bin; eval ${line#*||}\n";

START_TEST(the_nhc_line_dies_on_a_fail_only)
{
	bool fails = !strcmp(nodes[_i].verdict, "fail");

	write_file("nhc", nhc);

	struct result run = shell(nodes[_i].fake, INSTALL_CONTRIB("$BUILD") "bash nhc");

	assert_status(run, fails);
	if (fails)
		assert_contains(run.out, "gpusol: fail: GPU 3");
}
END_TEST

START_TEST(the_nhc_line_dies_without_gpusol)
{
	write_file("nhc", nhc);

	struct result run = shell("", INSTALL_CONTRIB("$PWD") "bash nhc");

	assert_status(run, 1);
	assert_contains(run.out, "status 127");
}
END_TEST

START_TEST(the_service_succeeds_and_writes_its_verdict)
{
	autofree char *metric = xasprintf("gpusol_verdict{verdict=\"%s\"} 1", nodes[_i].verdict);
	struct result run =
		shell(nodes[_i].fake,
		      INSTALL_CONTRIB("$BUILD") "key() { sed -n \"s/^$1=//p\" "
						"contrib/gpusol-textfile.service; }; "
						"PATH=/nowhere GPUSOL_TEXTFILE=gpusol.prom /bin/sh "
						"-c \"$(key ExecStart)\"; status=$?; "
						"echo 0 $(key SuccessExitStatus) | grep -qw "
						"$status && cat gpusol.prom");

	assert_status(run, 0);
	assert_contains(run.out, metric);
}
END_TEST

/* gpusol is on no PATH, and only says how it was called. The job ends in $MINUTES. */
#define SLURM                                                                                      \
	INSTALL_CONTRIB("$PWD/own")                                                                \
	"mkdir own bin; echo 'echo $1 >>calls' >own/gpusol; "                                      \
	"echo 'echo $* >>srun; while [ \"${1#-}\" != $1 ]; do shift; done; \"$@\"' >bin/srun; "    \
	"echo 'echo $(($(date +%%s) + 60 * MINUTES))' >bin/squeue; "                               \
	"chmod +x own/* bin/*; "                                                                   \
	"export PATH=$PWD/bin:/usr/bin:/bin SLURM_JOB_ID=7 SLURM_JOB_NODELIST=n1 "                 \
	"SLURM_JOB_NUM_NODES=1; "

static const struct {
	const char *script;
	int job_minutes;
	const char *limit; /* of the step */
} steps[] = {
	{ "check.sbatch", 15, "--time=10 " },
	{ "check.sbatch --duration 90 --strict", 15, "--time=12 " },
	{ "check.sbatch --expect-gpus 8 --duration=30m", 60, "--time=40 " },
	{ "check.sbatch --duration 1 --dur '1.5 H'", 200, "--time=100 " },
	{ "check.sbatch --duration 2d", 3000, "--time=2890 " },
	{ "net.sbatch --rounds 99", 201, "--time=101 " },
	{ "net.sbatch", 202, "gpusol collective --op all_reduce" },
};

START_TEST(a_batch_script_leaves_time_for_what_was_asked)
{
	struct result run = shell("", SLURM "MINUTES=%d bash contrib/gpusol-%s; cat srun calls",
				  steps[_i].job_minutes, steps[_i].script);

	assert_contains(run.out, steps[_i].limit);
	assert_contains(run.out, "/own/gpusol ");
	assert_contains(run.out, "compare\nreport\n");
}
END_TEST

START_TEST(a_burn_in_that_its_job_would_kill_is_not_begun)
{
	struct result run =
		shell("", SLURM "MINUTES=30 bash contrib/gpusol-check.sbatch --duration 1h");

	assert_status(run, 2);
	assert_contains(run.err, "give sbatch --time=75");
	assert_status(shell("", "test -e srun"), 1);
}
END_TEST

START_TEST(every_installed_script_names_the_installed_gpusol)
{
	struct result run = shell(
		"", INSTALL_CONTRIB(
			    "/opt/x/bin") "cd contrib; grep -rL /opt/x/bin/gpusol . | grep "
					  "-v 'yaml$\\|spec$'; grep -r /usr/local/bin/gpusol .");

	ck_assert_str_eq(run.out, "./gpusol-textfile.timer\n");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(the_nhc_line_dies_on_a_fail_only, nodes),
	TEST(the_nhc_line_dies_without_gpusol),
	TEST_EACH(the_service_succeeds_and_writes_its_verdict, nodes),
	TEST_EACH(a_batch_script_leaves_time_for_what_was_asked, steps),
	TEST(a_burn_in_that_its_job_would_kill_is_not_begun),
	TEST(every_installed_script_names_the_installed_gpusol),
	{ 0 },
};

/* What NVML says of a real GPU. */
#include <ctype.h>

#include "measure/launch.h"
#include "support/hardware.h"

const char *skip_reason(void)
{
	return hardware_missing();
}

/* A kernel of this process stores to address 0 during a burn-in. */
START_TEST(an_xid_of_a_program_is_seen_and_does_not_fail_the_card)
{
	struct gpu *gpu = hardware_open();
	struct error err = { 0 };
	struct launch launch;

	assert_works(launch_prepare(&launch, gpu, catalogue_find(gpu->catalogue, "write16"),
				    (struct shape){ .threads = 256 }, &err));
	shell(NULL, "(gpusol check -g 0 --limit busy=off --duration 4 --json >report; touch over) "
		    ">/dev/null 2>&1 & sleep 4");
	assert_works(
		launch_submit(&launch, &(struct operands){ .bytes = 4096 }, gpu->stream, &err));
	ck_assert_int_ne(cu.cuCtxSynchronize(), CUDA_SUCCESS);

	struct result run = shell(NULL, "until test -e over; do sleep 0.1; done; cat report");

	the_row(run.report, "xids", "{'xid': 31}");
	the_row(run.report, "check", "{'item': 'xid', 'verdict': 'pass'}");
}
END_TEST

static const struct {
	const char *key;     /* of the GPU's entry */
	const char *section; /* of nvidia-smi's XML */
	const char *tags;    /* a pattern: the values of all that match are added up */
} readings[] = {
	{ "serial", "gpu", "serial" },
	{ "part_number", "gpu", "board_part_number" },
	{ "vbios", "gpu", "vbios_version" },
	{ "inforom", "gpu", "img_version" },
	{ "module", "gpu", "module_id" },
	{ "slot", "gpu", "slot_number" },
	{ "c2c", "gpu", "c2c_mode" },
	{ "recovery_action", "gpu", "gpu_recovery_action" },
	{ "fabric_state", "fabric", "state" },
	{ "fabric_status", "fabric", "status" },
	{ "max_sm_clock_mhz", "max_clocks", "sm_clock" },
	{ "power_limit_w", "gpu_power_readings", "current_power_limit" },
	{ "default_power_limit_w", "gpu_power_readings", "default_power_limit" },
	{ "pcie_replays", "pci", "replay_counter" },
	{ "ecc_corrected", "volatile", "[sd]ram_correctable" },
	{ "ecc_uncorrected", "volatile", "[sd]ram_uncorrectable[a-z_]*" },
	{ "lifetime_ecc_corrected", "aggregate", "[sd]ram_correctable" },
	{ "lifetime_ecc_uncorrected", "aggregate", "[sd]ram_uncorrectable[a-z_]*" },
	{ "sram_threshold_exceeded", "aggregate", "sram_threshold_exceeded" },
	{ "repair_pending", "ecc_errors", "[a-z]*_repair_pending" },
	{ "unrepairable_memory", "ecc_errors", "unrepairable_memory" },
	{ "retired_corrected", "multiple_single_bit_retirement", "retired_count" },
	{ "retired_uncorrected", "double_bit_retirement", "retired_count" },
	{ "retirement_pending", "retired_pages", "pending_retirement" },
	{ "remapped_corrected", "remapped_rows", "remapped_row_corr" },
	{ "remapped_uncorrected", "remapped_rows", "remapped_row_unc" },
	{ "remap_pending", "remapped_rows", "remapped_row_pending" },
	{ "remap_failed", "remapped_rows", "remapped_row_failure" },
	{ "banks_spares_all", "remapped_rows", "row_remapper_histogram_max" },
	{ "banks_spares_most", "remapped_rows", "row_remapper_histogram_high" },
	{ "banks_spares_some", "remapped_rows", "row_remapper_histogram_partial" },
	{ "banks_spares_one", "remapped_rows", "row_remapper_histogram_low" },
	{ "banks_spares_none", "remapped_rows", "row_remapper_histogram_none" },
};

/* The words for which NVML has a number. Any other that is not a number fails the test. */
#define AS_NUMBERS "s/^(No|None|Disabled|Success)$/0/; s/^(Yes|Enabled)$/1/; s/^Completed$/3/"

START_TEST(the_readings_agree_with_nvidia_smi)
{
	const json_t *gpu = report_gpu(shell(NULL, "gpusol info -g 0 --json").report, 0);

	assert_status(shell(NULL, "nvidia-smi -q -x -i %s >smi.xml", get_text(gpu, "pci")), 0);
	for (size_t i = 0; i < ARRAY_SIZE(readings); i++) {
		const char *key = readings[i].key;
		const json_t *ours = get(gpu, key);
		const char *text =
			shell(NULL,
			      "sed -nE '/<%s[ >]/,/<.%s>/ s|.*<%s>([^<]*)<.*|\\1|p' smi.xml | "
			      "sed -E '" AS_NUMBERS "' | tee values | head -n 1 | tr -d '\n'",
			      readings[i].section, readings[i].section, readings[i].tags)
				.out;
		const char *sum = shell(NULL, "awk '{ sum += $1 } END { print sum }' values").out;

		if (!strcmp(text, "N/A"))
			ck_assert_msg(has_word(gpu, "absent", key), "%s is not absent", key);
		else if (json_is_string(ours))
			assert_text(gpu, key, text);
		else
			ck_assert_msg(isdigit(*text) &&
					      (json_is_boolean(ours)
						       ? json_is_true(ours)
						       : get_number(gpu, key)) == strtod(sum, NULL),
				      "%s is not %s", key, text);
	}
}
END_TEST

const struct test tests[] = {
	TEST(an_xid_of_a_program_is_seen_and_does_not_fail_the_card),
	TEST(the_readings_agree_with_nvidia_smi),
	{ 0 },
};

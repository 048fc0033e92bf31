/* The rates of device memory. */
#include <inttypes.h>
#include <math.h>

#include "base/alloc.h"
#include "base/units.h"
#include "judge/check/items.h"
#include "judge/expectation.h"
#include "judge/memory.h"

char *rate_command(const struct evidence *evidence, enum rate_kind kind)
{
	uint64_t bytes = get_integer(evidence->rates[kind].row, "bytes");
	autofree char *size =
		bytes % MIB ? xasprintf("%" PRIu64, bytes) : xasprintf("%" PRIu64 "M", bytes / MIB);

	if (kind == RATE_PEER)
		return xstrdup("peer");
	if (kind == RATE_UPLOAD || kind == RATE_DOWNLOAD)
		return xasprintf("host --direction %s " HOST_CASE " --no-together --size %s",
				 kind == RATE_UPLOAD ? "h2d" : "d2h", size);
	return xasprintf("copy --method %s --size %s --src-offset 0",
			 kind == RATE_DRIVER_COPY ? "driver,ptx" : "ptx", size);
}

/* False, after a row that says so, if there is no rate of the memory to judge. */
static bool has_rate(struct hearing *hearing, enum item item, const struct rate *rate)
{
	double bytes = get_number(rate->row, "bytes");

	if (!rate->attempts) {
		finding_missing(hearing, item, rate->failure);
		return false;
	}
	if (expectation_applies(hearing->evidence->gpu, bytes))
		return true;
	finding_add(hearing,
		    finding_of(item, VERDICT_UNKNOWN,
			       diagnosis(CAUSE_NOT_TESTED,
					 "only %s fitted, which is too near the size of L2",
					 format_rough_size(bytes).text)),
		    "no result for %s", item_name(item));
	return false;
}

/* By the rated peak: a GPU with a low clock must not lower its own bar. */
static void judge_rate(struct hearing *hearing, enum item item, enum rate_kind kind)
{
	const struct evidence *evidence = hearing->evidence;
	const struct rate *rate = &evidence->rates[kind];
	double rated = get_number(evidence->gpu, "rated_gbps");
	struct finding finding = finding_on(hearing, item, 100 * rate->gbps / rated);
	autofree char *command = rate_command(evidence, kind);

	if (!has_rate(hearing, item, rate))
		return;
	if (!(rated > 0)) {
		hearing->lacking[item] = true;
		return;
	}
	finding.attempts = rate->attempts;
	finding.diagnosis = diagnose_device(evidence);
	finding.command = command;
	finding_add(hearing, finding, "%s gets %.1f%% of the rated peak", item_name(item),
		    finding.value);
}

static void judge_driver(struct hearing *hearing)
{
	const struct evidence *evidence = hearing->evidence;
	const struct rate *driver = &evidence->rates[RATE_DRIVER_COPY];
	const struct rate *kernel = &evidence->rates[RATE_COPY];
	struct finding finding = finding_on(hearing, ITEM_DRIVER_COPY, driver->gbps / kernel->gbps);
	autofree char *command = rate_command(evidence, RATE_DRIVER_COPY);

	if (!has_rate(hearing, ITEM_DRIVER_COPY, driver) ||
	    !has_rate(hearing, ITEM_DRIVER_COPY, kernel))
		return;
	finding.attempts = driver->attempts;
	finding.diagnosis = diagnosis(CAUSE_DRIVER, "a kernel moves %.0f GB/s, and the driver %.0f",
				      kernel->gbps, driver->gbps);
	finding.command = command;
	finding_add(hearing, finding, "cuMemcpyDtoDAsync runs at %.2fx the best kernel's rate",
		    finding.value);
}

static void judge_regions(struct hearing *hearing)
{
	const struct evidence *evidence = hearing->evidence;
	struct evenness evenness = memory_evenness(evidence->gpu, evidence->regions);
	struct finding finding = finding_on(hearing, ITEM_REGION, evenness.below_pct);

	if (!evenness.slowest) {
		finding_missing(hearing, ITEM_REGION, NULL);
		return;
	}
	finding.attempts = json_array_size(get(evenness.slowest, "attempts_gbps")) > 1 ? 2 : 1;
	finding.diagnosis = diagnose_device(evidence);
	finding.command = "memory";
	finding_add(hearing, finding, "the region at %s is %.1f%% below the median",
		    format_size(get_integer(evenness.slowest, "offset")).text, finding.value);
}

void judge_device(struct hearing *hearing)
{
	judge_rate(hearing, ITEM_COPY, RATE_COPY);
	judge_rate(hearing, ITEM_READ, RATE_READ);
	judge_rate(hearing, ITEM_WRITE, RATE_WRITE);
	judge_driver(hearing);
	if (!hearing->criteria->quick)
		judge_regions(hearing);
}

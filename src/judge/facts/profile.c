#include "judge/facts/profile.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/terms.h"

/* clang-format off */
#define CARD(text, names, generation, sm_count) \
	.name = (text), .pattern = (names), .major = (generation), .sms = (sm_count)
#define NVLINKS(count, gbps) .nvlinks = (count), .nvlink_gbps = (gbps)
#define ALL_REDUCE(ring, nvls) .ring_gbps = (ring), .nvls_gbps = (nvls)

#define OURS(text) \
	.figures = FIGURES_OURS, .source = (text), .driver_copy.warn = 0.9, .peer = { 65, 40 }, \
	.copy = { 87, 80 }, .read = { 92, 85 }, .write = { 92, 85 }

/* Reads and writes are never slower than a copy, so its floors serve where theirs are unknown. */
#define FLOORS(warn, fail) .copy = { warn, fail }, .read = { warn, fail }, .write = { warn, fail }
#define PUBLISHED(text, ratio) .figures = FIGURES_PUBLISHED, .source = (text), .driver_copy.warn = (ratio)

/* Healthy hosts have been published at 57% of Gen3 and 67% of Gen4. */
#define GEN3 .pcie_generation = 3, .link = { 56, 45 }
#define GEN4 .pcie_generation = 4, .link = { 66, 55 }

/*
 * Published figures are percentages of the peak, and each floor is below the lowest of them. None
 * for GDDR says whether ECC was on, so those floors are a tenth lower still. The first match wins.
 */
static const struct profile profiles[] = {
	{ CARD("V100 SXM", "V100-SXM*", 7, 80), FLOORS(82, 72), GEN3, NVLINKS(6, 25),
	  PUBLISHED("copy 85% by bandwidthTest, 90% by gpu-stream", 0.8) },
	{ CARD("V100", "V100*", 7, 80), FLOORS(82, 72), GEN3,
	  PUBLISHED("copy 85% by bandwidthTest, 90% by gpu-stream", 0.8) },
	{ CARD("T4", "T4", 7, 40), FLOORS(67, 58), .gddr = true, .watts = 70, GEN3,
	  PUBLISHED("copy 75% by bandwidthTest, read 82% by clpeak", 0.75) },
	{ CARD("A10", "A10", 8, 72), FLOORS(70, 60), .gddr = true, .watts = 150, GEN4,
	  PUBLISHED("copy 78% by PyTorch", 0.75) },
	{ CARD("A100 SXM", "A100-SXM*", 8, 108), FLOORS(75, 65), .sm_mhz = 1410, .watts = 400,
	  GEN4, NVLINKS(12, 25), ALL_REDUCE(235, 0),
	  PUBLISHED("copy 77% by DCGM, 85% by gpu-stream", 0.75) },
	{ CARD("A100 PCIe", "A100*PCI[eE]*", 8, 108), FLOORS(75, 65), .watts = 250,
	  GEN4, NVLINKS(12, 25), .bridged = true,
	  PUBLISHED("copy 79% by bandwidthTest", 0.6) },
	{ CARD("A800 SXM", "A800-SXM*", 8, 108), FLOORS(75, 65), GEN4, NVLINKS(8, 25),
	  PUBLISHED("copy 77% by DCGM", 0.75) },
	{ CARD("A800", "A800*", 8, 108), FLOORS(75, 65), GEN4, .bridged = true,
	  PUBLISHED("copy 77% by DCGM, on the SXM card", 0.6) },
	{ CARD("L4", "L4", 8, 58), FLOORS(70, 60), .gddr = true, .watts = 72, GEN4,
	  PUBLISHED("copy 78% by PyTorch", 0.75) },
	{ CARD("L40S", "L40?(S)", 8, 142), FLOORS(72, 62), .gddr = true, .sm_mhz = 2520, .watts = 300,
	  GEN4, PUBLISHED("copy 81% by DCGM; 90% on an L40 by gpu-stream", 0.75) },
	{ CARD("H100 SXM", "H100 80GB HBM3*", 9, 132), .sm_mhz = 1980, .memory_mhz = 2619,
	  .watts = 700, .pcie_generation = 5, NVLINKS(18, 25), ALL_REDUCE(363, 479),
	  OURS("copy 93%, read 96%, write 98%") },
	{ CARD("H100 PCIe", "H100 PCIe", 9, 114), FLOORS(78, 70), .pcie_generation = 5,
	  NVLINKS(12, 25), .bridged = true, PUBLISHED("copy 80% by DCGM, 84% by gpu-stream", 0.75) },
	{ CARD("H100 NVL", "H100 NVL", 9, 132), .copy = { 66, 58 }, .read = { 71, 62 },
	  .write = { 71, 62 }, .watts = 310, .pcie_generation = 5, NVLINKS(12, 25), .bridged = true,
	  PUBLISHED("copy 68% by DCGM; read 76% and write 89% by mt4g", 0.65) },
	{ CARD("H800", "H800", 9, 132), FLOORS(75, 65), .pcie_generation = 5, NVLINKS(8, 25),
	  PUBLISHED("copy 76% by DCGM", 0.75) },
	{ CARD("H20", "H20?(-3e)", 9, 78), FLOORS(75, 45), .pcie_generation = 5, NVLINKS(18, 25),
	  PUBLISHED("copy 82% by a kernel, but 46 to 50% by the driver", 0.45) },
	{ CARD("H200 SXM", "H200", 9, 132), .sm_mhz = 1980, .memory_mhz = 3201, .watts = 700,
	  .pcie_generation = 5, NVLINKS(18, 25), ALL_REDUCE(363, 482),
	  OURS("copy 90%, read 96%, write 98%") },
	{ CARD("H200 NVL", "H200 NVL", 9, 132), FLOORS(60, 52), .watts = 600, .pcie_generation = 5,
	  NVLINKS(18, 25), .bridged = true, PUBLISHED("copy 61% by DCGM", 0.6) },
	{ CARD("GH200", "GH200*", 9, 132), FLOORS(69, 60), .c2c_gbps = 450, .nvlink_gbps = 25,
	  PUBLISHED("copy 71% by DCGM, 79% by gpu-stream; read 90% by OpenCL-Benchmark", 0.7) },
	{ CARD("B200", "B200", 10, 148), FLOORS(70, 62), .sm_mhz = 1965, .watts = 1000,
	  .pcie_generation = 5, NVLINKS(18, 50), ALL_REDUCE(673, 846),
	  PUBLISHED("copy 71% by DCGM, 82% by the driver; read 87% by OpenCL-Benchmark", 0.7) },
	{ CARD("GB200", "GB200", 10, 152), FLOORS(71, 62), .sm_mhz = 2062, .watts = 1200,
	  .c2c_gbps = 225, NVLINKS(18, 50), ALL_REDUCE(663, 838), .board = 4,
	  PUBLISHED("copy 72% by p2pBandwidthLatencyTest, 83% by nvbandwidth", 0.7) },
	{ CARD("B300", "B300*", 10, 148), FLOORS(76, 66), .watts = 1100, NVLINKS(18, 50),
	  ALL_REDUCE(673, 835),
	  PUBLISHED("copy 78% by DCGM; read 85% by OpenCL-Benchmark", 0.75) },
	{ CARD("GB300", "GB300", 10, 152), FLOORS(78, 68), .watts = 1400, .c2c_gbps = 225,
	  NVLINKS(18, 50), ALL_REDUCE(685, 838), .board = 4,
	  PUBLISHED("copy 84% by nvbandwidth", 0.75) },
	{ CARD("RTX PRO 6000", "RTX PRO 6000 Blackwell*", 12, 188), FLOORS(69, 60), .gddr = true,
	  .pcie_generation = 5, PUBLISHED("copy 77% by p2pBandwidthLatencyTest", 0.75) },
	{ CARD("GB10", "GB10", 12, 48), FLOORS(65, 50), .integrated = true, .sm_mhz = 3003,
	  PUBLISHED("2411 MHz under load; no rate of its memory is published", 0.45) },
};

#define LOOSE(text) \
	.name = (text), .source = "nothing is published for this card", .driver_copy.warn = 0.45

static const struct profile any_hbm = { LOOSE("any HBM card"), FLOORS(0, 65) };
static const struct profile any_gddr = { LOOSE("any GDDR card"), FLOORS(65, 55), .gddr = true,
					 .link = { 66, 55 } };
static const struct profile any_integrated = { LOOSE("any integrated GPU"), FLOORS(65, 50) };
/* clang-format on */

static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? text : text + strlen(prefix);
}

const char *without_brand(const char *name)
{
	return after(after(name, "NVIDIA "), "Tesla ");
}

const struct profile *profile_find(struct card_model model)
{
	const char *name = without_brand(model.name);

	for (const struct profile *row = profiles; row < profiles + ARRAY_SIZE(profiles); row++)
		if (row->major == model.major && row->integrated == model.integrated &&
		    fnmatch(row->pattern, name, FNM_EXTMATCH) == 0)
			return row;
	if (model.integrated)
		return &any_integrated;
	return has_hbm(model.major, model.minor) ? &any_hbm : &any_gddr;
}

const struct profile *profile_named(const char *name)
{
	array_each(row, profiles, ARRAY_SIZE(profiles))
		if (fnmatch(row->pattern, without_brand(name), FNM_EXTMATCH) == 0)
			return row;
	return &any_hbm;
}

const struct profile *profile_at(unsigned index)
{
	return index < ARRAY_SIZE(profiles) ? &profiles[index] : NULL;
}

const char *figures_name(enum figures figures)
{
	return figures == FIGURES_OURS        ? "ours"
	       : figures == FIGURES_PUBLISHED ? "published"
					      : "none";
}

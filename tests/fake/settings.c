#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "fake.h"

/* Every call of the driver asks for several settings, so FAKE is taken apart only once. */
static struct item {
	bool for_all;
	long gpu;
	const char *key;
	const char *text;
	double number;
} * items;
static size_t item_count;

/* Every key that some file reads. With a typo, a test would pass without its fault. */
static const char keys[] =
	" alias block_shared bus_bits c2c chase clock_khz corrupt corrupt_offset crash cuda"
	" default_power_limit driver driver_efficiency duplex_share ecc ecc_errors engines error"
	" exclusive fail fail_work full_node gpus graph_efficiency hang held_mib idle idle_mhz"
	" host_alias"
	" idle_pcie_generation impatient integrated ipc_kill ipc_private jit kept_speed knee_bytes"
	" l2 largest_allocation latency_ns launch_us load_mhz major max_sm_mhz memory mig"
	" milliwatts minor most_peers most_pinned most_threads name node nvlink_peers"
	" nvlink_version nvlinks nvml odd_efficiency overrun pageable_gbps pci pcie_card_generation"
	" pcie_generation pcie_max_generation pcie_max_width pcie_width peer_access peer_corrupt"
	" peer_gbps peer_hang peer_idle peer_ruin pinned_gbps pools priorities processes profiler"
	" region_bytes remap_failed remap_pending remote_gbps replays slow sm_mhz sm_threads sms"
	" speed staged_gbps stuck synchronous temperature then then_at then_count throttle trace"
	" uplink uplink_gbps used utilization uuid vbios wake_us winner winner_threads"
	" compute_mode confidential ecc_corrected fabric fabric_status memory_temperature"
	" nvlink_errors power_limit recovery remapped_rows retired_pages serial spent_banks xid"
	" allreduce_gbps multicast nccl nccl_hang nccl_net nccl_stall nccl_wrong"
	" channel_repair sram_exceeded tpc_repair unrepairable"
	" clique cluster dma_buf fabric_health fabric_summary fabric_version licensed lifetime_ecc"
	" nvlinks_asleep vgpu"
	" cublas screen_alike screen_kind screen_sm"
	" compute_speed gap_write reached_sms set_aside slow_sm wrong_alike wrong_run wrong_sm ";

/* The keys of a pair may end with a dot and the peer's number. */
static void require_known(const char *key, bool has_value)
{
	const char *peer = strncmp(key, "peer_", 5) ? NULL : strchr(key, '.');
	bool numbered = peer && peer[1] && !peer[1 + strspn(peer + 1, "0123456789")];
	autofree char *word =
		xasprintf(" %.*s ", numbered ? (int)(peer - key) : (int)strlen(key), key);

	if (has_value && !strchr(key, ' ') && strstr(keys, word))
		return;
	fprintf(stderr, "FAKE: '%s' is not KEY=VALUE with a key that the fake driver knows\n", key);
	abort();
}

/* What `then` holds comes into force later, if ever. */
static void require_all_known(const char *settings)
{
	autofree char *words = xstrdup(settings);
	char *rest = words;

	for (char *word; (word = strsep(&rest, ",")) && *word;) {
		const char *key = strsep(&word, "=");

		require_known(key, word);
	}
}

void fake_configure(const char *settings)
{
	autofree char *words = xstrdup(settings);
	char *rest = words;

	for (char *word; (word = strsep(&rest, ";"));) {
		char *after_number;
		struct item item = { .gpu = strtol(word, &after_number, 10) };

		item.for_all = *after_number != ':';
		word = item.for_all ? word + strspn(word, " ") : after_number + 1;
		const char *key = strsep(&word, "=");

		if (word || *key)
			require_known(key, word);
		if (!word)
			continue;
		if (!strcmp(key, "then"))
			require_all_known(word);
		item.key = xstrdup(key);
		item.text = xstrdup(word);
		item.number = strtod(word, NULL);
		array_append(items, item_count, item);
	}
}

__attribute__((constructor)) static void read_settings(void)
{
	const char *variable = getenv("FAKE");

	fake_configure(variable ? variable : "");
}

static const struct item *find(int gpu, const char *key)
{
	for (size_t i = item_count; i-- > 0;)
		if (*items[i].key == *key && (items[i].for_all || items[i].gpu == gpu) &&
		    !strcmp(items[i].key, key))
			return &items[i];
	return NULL;
}

struct setting fake_text(int gpu, const char *key, const char *otherwise)
{
	const struct item *item = find(gpu, key);
	struct setting setting;

	snprintf(setting.text, sizeof(setting.text), "%s", item ? item->text : otherwise);
	return setting;
}

double fake_number(int gpu, const char *key, double otherwise)
{
	const struct item *item = find(gpu, key);

	return item && *item->text ? item->number : otherwise;
}

bool fake_matches(int gpu, const char *key, const char *name)
{
	const struct item *item = find(gpu, key);

	return item && *item->text && fnmatch(item->text, name, FNM_EXTMATCH) == 0;
}

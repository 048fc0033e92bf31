/* The tables "node" and "kernel_log": the host's settings, and what happened before the run. */
#include "base/alloc.h"
#include "base/text.h"
#include "judge/facts/decoder.h"

static void add_event(const struct decoder *decoder, const json_t *row, const struct gpu_facts *gpu)
{
	struct node_facts *node = &decoder->run->node;
	struct logged event = {
		.gpu = gpu,
		.kind = has_text(row, "event", "xid")       ? LOGGED_XID
			: has_text(row, "event", "sxid")    ? LOGGED_SXID
			: has_text(row, "event", "off-bus") ? LOGGED_OFF_BUS
							    : LOGGED_AER,
		.pci = decode_text(decoder, row, "pci"),
		.code = (double)get_integer(row, "code"),
		.count = (double)get_integer(row, "count"),
		.last = decode_text(decoder, row, "last"),
		.message = decode_text(decoder, row, "message"),
		.fatal = has_text(row, "severity", "fatal"),
		.non_fatal = has_text(row, "severity", "non-fatal"),
		.corrected = has_text(row, "severity", "corrected"),
	};

	array_append(node->events, node->event_count, event);
}

static void decode_events(const struct decoder *decoder, const json_t *rows)
{
	json_each(row, rows) {
		const size_t before = decoder->run->node.event_count;

		array_each(gpu, decoder->run->gpus, decoder->run->count) {
			bool concerned = *gpu->pci && has_text(row, "pci", gpu->pci);

			json_each(index, get(row, "gpus"))
				concerned |= json_number_value(index) == gpu->index;
			if (concerned)
				add_event(decoder, row, gpu);
		}
		if (decoder->run->node.event_count == before)
			add_event(decoder, row, NULL);
	}
}

void decode_node(const struct decoder *decoder)
{
	const json_t *row = json_array_get(report_rows(decoder->report, "node"), 0);
	const json_t *events = report_rows(decoder->report, "kernel_log");
	autofree char *bridges = xstrdup("");

	json_each(bridge, get(row, "acs_bridges"))
		if (json_is_string(bridge) && bridge_index < 2)
			text_add(&bridges, " and ", "%s", json_string_value(bridge));
	decoder->run->node = (struct node_facts){
		.log = get(row, "kernel_log") && events ? FACT_KNOWN
		       : get(row, "kernel_log_error")   ? FACT_ABSENT
							: state_without(decoder, "node"),
		.log_error = decode_text(decoder, row, "kernel_log_error"),
		.log_wrapped = get_flag(row, "kernel_log_wrapped"),
		.log_dropped = get_integer(row, "kernel_log_dropped"),
		.is_described = get(row, "imex_channels"),
		.imex_channels = (double)get_integer(row, "imex_channels"),
		.acs_bridges = store_copy(decoder->store, bridges),
		.iommu_translates = has_text(row, "iommu", "translated"),
		.is_virtual = get_flag(row, "virtual_machine"),
		.lacks_gpudirect = has_text(row, "gpudirect_rdma", "none"),
	};
	decode_events(decoder, events);
}

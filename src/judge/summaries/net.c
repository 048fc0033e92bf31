#include "judge/summaries/summary.h"
#include "judge/summaries/sweep.h"

/* The model and the summary know a series by its GPU and its path, so that must name the rest. */
static json_t *name_paths(const json_t *results)
{
	json_auto_t *gpus = rows_group(results, KEYS("gpu"));
	json_auto_t *routes = rows_group(results, KEYS("gpu", "nic", "peer_host"));
	json_t *named = json_deep_copy(results);
	scoped(row_set_free) struct row_set rows = rows_decode(named, NAN);

	each_row(row, rows)
		if (json_array_size(routes) > json_array_size(gpus))
			put_textf(row->json, "path", "net to %.255s%s%s", row->peer_host,
				  *row->nic ? " by " : "", row->nic);
	return named;
}

static const char *why_tcp(const struct run *run, const struct row *row)
{
	if (*row->nic)
		return "UCX did not use the RDMA port: look at UCX_TLS, at whether ucx_info -d "
		       "lists "
		       "the port on both nodes, and in a container at /dev/infiniband";
	array_each(port, run->ports, run->port_count)
		if (port->state == PORT_ACTIVE)
			return "UCX_NET_DEVICES or UCX_TLS may leave out the RDMA ports";
	return "This node has no active RDMA port";
}

static void explain(json_t *report, const struct run *run, const struct row *row)
{
	if (!*row->transport)
		report_note(report, NULL, NOTE_REMARK,
			    "UCX %s cannot tell which of its transports carried the data%s. From "
			    "1.16 on it can.",
			    row->ucx,
			    is(row->memory, "gpu") ? ", or whether that was staged through the host"
						   : "");
	else if (strstr(row->transport, "tcp"))
		report_note(report, NULL, NOTE_SUMMARY,
			    "Data went by TCP, on %s%s, so the CPUs set the rate. %s.", row->device,
			    row->staged ? ", and was staged through the host" : "",
			    why_tcp(run, row));
	else if (row->staged && is(row->device, "memory"))
		report_note(report, NULL, NOTE_SUMMARY,
			    "A %s was staged through the host's shared memory, and did not go by "
			    "cuda_ipc. %s.",
			    row->method,
			    is(row->method, "get")
				    ? "Without NVLink, UCX gets by that only under "
				      "UCX_CUDA_IPC_ENABLE_GET_ZCOPY=on"
				    : "Look at UCX_TLS, and at peer access between the GPUs");
	else if (row->staged)
		report_note(report, NULL, NOTE_SUMMARY,
			    "Data that went by %s was staged through the host. For large blocks, "
			    "that suggests that GPUDirect RDMA is not working: look for "
			    "nvidia_peermem or dma-buf on both nodes.",
			    row->transport);
	if (is(row->device, "memory") || is(row->device, "cuda") || is(row->device, "lo"))
		report_note(report, NULL, NOTE_REMARK,
			    "The data crossed no network port: UCX found a way within the machine, "
			    "or by NVLink.");
}

void net_summarise(json_t *report, const struct judgement *judgement)
{
	json_auto_t *results = sweep_results(report);
	json_auto_t *named = name_paths(results);
	scoped(row_set_free) struct row_set rows = rows_decode(results, NAN);

	if (report_found_no_gpu(report))
		report_note(
			report, NULL, NOTE_REMARK,
			"With --memory host, the network is measured without a GPU or a driver.");
	sweep_add_models(report, named);
	sweep_describe(report, named);
	each_row(row, rows)
		explain(report, judgement->fleet.runs[0], row);
}

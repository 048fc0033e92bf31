#include "experiments/links/host_link.h"

#include <math.h>

#include "gpu/nvml.h"
#include "measure/load.h"
#include "measure/measure.h"
#include "topo/pcie.h"

#define LOAD_BYTES (16 * MIB)
#define LOAD_SECONDS 0.04

struct link_survey {
	const struct device *device;
	struct monitor monitor;
	struct pcie_path path;
	struct pcie_link nvml_max; /* of card and slot together */
	double gbps;               /* that the upload reached */
};

static void read_links(void *context)
{
	struct link_survey *survey = context;
	struct monitor *monitor = &survey->monitor;
	struct pcie_hop *own = &survey->path.hops[0];
	struct pcie_link card = nvml_card_link(monitor);

	survey->path = pcie_path_read(survey->device->pci);
	survey->nvml_max = nvml_max_link(monitor);
	/* In a virtual machine, NVML sees the real link and Linux may not. */
	own->current = pcie_or(nvml_current_link(monitor), own->current);
	own->device_max = pcie_or(card, own->device_max);
}

static int observe(struct link_survey *survey, const struct buffer *target, struct error *err)
{
	scoped(buffer_free) struct buffer source = { 0 };
	struct transfer upload = {
		.gpu = target->gpu,
		.src = { .buffer = &source },
		.dst = { .buffer = target },
		.bytes = target->bytes < LOAD_BYTES ? target->bytes : LOAD_BYTES,
		.means = { .method = &method_driver },
	};
	scoped(flight_close) struct flight flight = { 0 };
	struct error cannot_pin = { 0 };
	struct samples samples;

	if ((buffer_alloc_pinned(&source, upload.gpu, upload.bytes, &cannot_pin) < 0 &&
	     buffer_alloc_pageable(&source, upload.gpu, upload.bytes, err) < 0) ||
	    load_observe(&upload, LOAD_SECONDS, read_links, survey, err) < 0 ||
	    flight_open(&flight, &upload, pattern_new(), upload.gpu->stream, err) < 0 ||
	    timing_run(&flight, (struct schedule){ .samples = 3, .repeats = 1 }, &samples, err) < 0)
		return -1;
	survey->gbps = samples_gbps(&samples, upload.bytes);
	return 0;
}

/* A hypervisor's bridges make their figures up. A link that carried more than it can is one. */
static bool is_emulated(const struct link_survey *survey, const struct pcie_hop *hop)
{
	return survey->gbps > pcie_gbps(hop->current);
}

/* Nor can an end be worse than the link that it has trained. */
static struct pcie_link believable(struct pcie_link end, struct pcie_link current)
{
	return end.generation < current.generation || (end.width && end.width < current.width)
		       ? (struct pcie_link){ 0 }
		       : end;
}

static struct pcie_link capability(const struct link_survey *survey, const struct pcie_hop *hop)
{
	struct pcie_link port = believable(hop->port_max, hop->current);
	struct pcie_link ends = pcie_lesser(believable(hop->device_max, hop->current), port);

	if (hop == survey->path.hops && survey->nvml_max.generation)
		return pcie_lesser(survey->nvml_max, ends);
	return port.generation ? ends : port;
}

/* Where Linux shows no port, a link that can do less than the card still tells of the slot. */
static struct pcie_link slot_of(const struct pcie_hop *own, struct pcie_link capable)
{
	struct pcie_link limits = {
		.generation =
			capable.generation < own->device_max.generation ? capable.generation : 0,
		.width = capable.width < own->device_max.width ? capable.width : 0,
	};

	return pcie_or(limits, believable(own->port_max, own->current));
}

static void put_link(json_t *row, const char *prefix, struct pcie_link link)
{
	autofree char *name = xasprintf("%slink", prefix);
	autofree char *generation = xasprintf("%sgeneration", prefix);
	autofree char *width = xasprintf("%swidth", prefix);

	put_text(row, name, pcie_format(link).text);
	put_count(row, generation, link.generation);
	put_count(row, width, link.width);
}

static void put_address(json_t *row, const char *key, struct pci_address address)
{
	put_text(row, key, pci_equal(address, PCI_NOWHERE) ? NULL : pci_format(address).text);
}

/* Sets what the path can do, and which end of which link is to blame if the card can do more. */
static void put_capability(json_t *row, const struct link_survey *survey)
{
	const struct pcie_hop *own = survey->path.hops;
	struct pcie_link capable = capability(survey, own);
	double least = pcie_gbps(capable);

	put_link(row, "card_", own->device_max);
	put_link(row, "slot_", slot_of(own, capable));
	put_link(row, "capable_", capable);
	put_number(row, "card_gbps", pcie_gbps(own->device_max));
	if (least < pcie_gbps(pcie_or(own->device_max, capable)))
		put_address(row, "limited_by", own->port);
	for (const struct pcie_hop *hop = own + 1; hop < own + survey->path.count; hop++) {
		double gbps = pcie_gbps(capability(survey, hop));

		if (is_emulated(survey, hop) || !(gbps < least))
			continue;
		least = gbps;
		put_address(row, "limited_by",
			    pcie_gbps(hop->device_max) < pcie_gbps(hop->port_max) ? hop->device
										  : hop->port);
	}
	put_number(row, "capable_gbps", least);
}

static double put_pcie(json_t *row, const struct link_survey *survey)
{
	const struct pcie_hop *own = survey->path.hops;
	const struct pcie_hop *slowest = own;

	for (const struct pcie_hop *hop = own + 1; hop < own + survey->path.count; hop++)
		if (!is_emulated(survey, hop) &&
		    pcie_gbps(hop->current) < pcie_gbps(slowest->current))
			slowest = hop;
	put_link(row, "", own->current);
	put_link(row, "path_", slowest->current);
	put_number(row, "ceiling_gbps", pcie_gbps(slowest->current));
	if (slowest != own)
		put_address(row, "slowest_port", slowest->port);
	put_capability(row, survey);
	return pcie_gbps(slowest->current);
}

static void send_row(struct job *job, const struct table *table, json_t *row)
{
	const struct error none = { 0 };

	job_expect(job, 1);
	if (job_begin(job, table, row, "describing the host link"))
		job_finish(job, row, &none);
}

static void send_hop(struct job *job, const struct link_survey *survey, const struct pcie_hop *hop)
{
	json_auto_t *row = job_row(job);

	put_address(row, "bridge", hop->device);
	put_address(row, "port", hop->port);
	put_link(row, "", hop->current);
	put_link(row, "capable_", capability(survey, hop));
	put_number(row, "ceiling_gbps", pcie_gbps(hop->current));
	put_flag(row, "emulated", is_emulated(survey, hop));
	send_row(job, &host_path_table, row);
}

int host_link_survey(struct job *job, const struct buffer *target, double *ceiling_gbps,
		     struct error *err)
{
	struct link_survey survey = { .device = &job->gpu->device };
	const struct pcie_hop *own = survey.path.hops;
	json_auto_t *row = job_row(job);

	job_step(job, "reading the host link during an upload");
	survey.monitor = monitor_open(survey.device);
	if (observe(&survey, target, err) < 0)
		return -1;

	const char *other = survey.device->integrated       ? "integrated"
			    : nvml_has_c2c(&survey.monitor) ? "c2c"
							    : NULL;

	*ceiling_gbps = NAN;
	put_text(row, "interconnect", other ? other : "pcie");
	if (!other && is_emulated(&survey, own))
		job_remark(job,
			   "The link is said to be %s, but carries more than that could, so it "
			   "has no ceiling.",
			   pcie_format(own->current).text);
	else if (!other)
		*ceiling_gbps = put_pcie(row, &survey);
	send_row(job, &host_link_table, row);
	for (size_t i = 1; !other && i < survey.path.count; i++)
		send_hop(job, &survey, &survey.path.hops[i]);
	return 0;
}

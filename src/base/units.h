/* Sizes and numbers as people type and read them. Parsers fail with STATUS_USAGE. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

/* Far above any memory, and low enough that sums of sizes cannot overflow. */
#define SIZE_LIMIT (UINT64_C(1) << 50)
#define LIST_LIMIT 4096
/* The highest number of a CPU, a NUMA node or a GPU. */
#define INDEX_LIMIT 65535

/* From a byte a second to far beyond any link. Within this, no sum of squares overflows. */
#define LEAST_GBPS 1e-9
#define MOST_GBPS 1e9

struct numbers {
	uint64_t *values;
	size_t count;
};

void numbers_free(struct numbers *numbers);

/* "4096", "4K", "1.5 GiB" or "2gb". K and KiB are binary, kB is decimal. Zero is allowed. */
int parse_size(const char *text, uint64_t *bytes, struct error *err);

/* Sizes above zero and doubling ranges, "1,4K:64K". Appends those not yet in `sizes`. */
int parse_sizes(const char *text, struct numbers *sizes, struct error *err);

/* "3" or "0-7". */
int parse_index_range(const char *text, unsigned *first, unsigned *last, struct error *err);

/* A finite decimal number above zero. */
int parse_positive(const char *text, double *value, struct error *err);

/* A time above zero, in seconds or with a unit: "90", "90s", "10m", "10 min", "2h" or "1d". */
int parse_seconds(const char *text, double *seconds, struct error *err);

/* The same, up to 30 days. */
int parse_duration(const char *text, double *seconds, struct error *err);

/* The time of one transfer, which needs its unit: "12.6us", "800 ns", "3ms" or "0.2s". */
bool parse_latency(const char *text, double *seconds);

struct stated_rate {
	double gbps;  /* 10^9 bytes a second */
	bool in_bits; /* as it was written */
};

/* Above zero: "12.5" is in GB/s; or "324 MB/s", "11GiB/sec", "400Gb/s", "400Gbps", "1 Gbit/s". */
int parse_rate(const char *text, struct stated_rate *rate, struct error *err);

/* Splits at commas and trims the items. Free the result with list_free(). */
struct list {
	char **items;
	size_t count;
};

int parse_list(const char *text, struct list *list, struct error *err);
void list_add(struct list *list, const char *item); /* a copy of it */
void list_free(struct list *list);

/* Returned by value, so that `format_size(bytes).text` can be an argument. */
struct short_text {
	char text[32];
};

struct short_text short_text(const char *format, ...) PRINTF(1, 2);

/* Like "%.*g", but with no exponent from 1e-15 to 1e15: a large number keeps all its digits. */
struct short_text format_number(double number, int digits);

/* Exact, in the largest binary unit that divides it: "4 GiB", "4097 B". */
struct short_text format_size(uint64_t bytes);

/* Three digits, for a size that is an estimate: "3.41 MiB". */
struct short_text format_rough_size(double bytes);

#include "judge/facts/decoder.h"

#include <string.h>

#define LONGEST_TEXT MIB

/* glibc's macros align an address by adding it to a null pointer. */
__attribute__((no_sanitize("pointer-overflow"))) static void *keep(const struct decoder *decoder,
								   const void *bytes, size_t size)
{
	/* glibc's macros take an int, and hand it to memcpy(). */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
	return obstack_copy0(decoder->node->store, bytes, (int)size);
#pragma GCC diagnostic pop
}

const char *decoder_keep(const struct decoder *decoder, const char *text)
{
	return *text ? keep(decoder, text, strnlen(text, LONGEST_TEXT)) : "";
}

const struct failure *decode_failure(const struct decoder *decoder, const json_t *row,
				     const char *table)
{
	struct error error = row_outcome(row);
	struct failure failure = {
		.status = error.status,
		.source = error.source,
		.code = error.code,
		.table = decoder_keep(decoder, table),
		.reason = decoder_keep(decoder,
				       *error.text ? error.text : "the report gives no reason"),
		.harmless = error.status == STATUS_SKIPPED &&
			    (get(row, "bytes") || !strcmp(table, "compute") ||
			     decoder->node->kind == RUN_OTHER),
	};

	return keep(decoder, &failure, sizeof(failure));
}

#include "judge/facts/decoder.h"

#include <string.h>

const char *decode_text(const struct decoder *decoder, const json_t *object, const char *key)
{
	return store_copy(decoder->store, get_text(object, key));
}

struct failure decode_failure(const struct decoder *decoder, const json_t *row, const char *table)
{
	struct error error = row_outcome(row);

	return (struct failure){
		.status = error.status,
		.source = error.source,
		.code = error.code,
		.table = store_copy(decoder->store, table),
		.reason = store_copy(decoder->store,
				     *error.text ? error.text : "the report gives no reason"),
		.harmless = error.status == STATUS_SKIPPED &&
			    (get(row, "bytes") || !strcmp(table, "compute") ||
			     decoder->run->kind == RUN_OTHER),
		.own_kernel = has_word(decoder->report, "own_kernels", get_text(row, "method")),
	};
}

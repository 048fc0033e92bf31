/* The texts and the measurements that the runs of a fleet share. */
#pragma once

#include "judge/facts/facts.h"
#include "report/report.h"

/* It starts as zeros. */
struct store {
	json_t *texts;
	json_t *numbers; /* of the measurements, by what they are */
	struct measurement **measurements;
	size_t count;
};

void store_free(struct store *store);

/* Equal texts become the same pointer, which lasts as long as the store. */
const char *store_text(struct store *store, const char *format, ...) PRINTF(2, 3);

/* The same for a text as it is. */
const char *store_copy(struct store *store, const char *text);

/* The store's own. Its texts must last as long. */
const struct measurement *store_measurement(struct store *store, struct measurement measurement);

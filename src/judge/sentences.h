/* A paragraph that is put together piece by piece, for a note. */
#pragma once

#include "report/report.h"

struct sentences {
	char *text;
};

void sentences_add(struct sentences *sentences, const char *format, ...) PRINTF(2, 3);

/* Adds the paragraph, if there is one, to the report as a summary, and frees it. */
void sentences_publish(struct sentences *sentences, json_t *report, const json_t *gpu);

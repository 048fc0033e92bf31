/* A set of gauges in Prometheus's text format. Whatever is added, the text is valid. */
#pragma once

#include <stdio.h>

#include "report/value.h"

/* Lower-case words between underscores, without the word `unwanted`. The caller frees it. */
char *metrics_name(const char *text, const char *unwanted);

/* Sets a member of `labels` to the value's text, unless that is empty. */
void metrics_label(json_t *labels, const char *name, const json_t *value);

/*
 * Adds a sample to `metrics`, an object that starts empty. Its name is "gpusol_" and `name`. One
 * that is not finite is dropped, and one whose labels are taken gets the label "duplicate".
 */
void metrics_add(json_t *metrics, const char *name, const char *help, json_t *labels, double value);

void metrics_write(json_t *metrics, FILE *out);

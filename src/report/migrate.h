/* The only code that knows of earlier releases. */
#pragma once

#include "report/report.h"

/* Brings a report up to date, and returns it. It only adds, and changes none of the figures. */
json_t *report_migrate(json_t *report);

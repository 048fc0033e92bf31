#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

PRINTF(3, 0)
static void record(struct error *err, const struct error *cause, const char *format, va_list args)
{
	if (err->status != STATUS_OK)
		return;
	err->status = cause->status;
	err->source = cause->source;
	err->code = cause->code;
	vsnprintf(err->text, sizeof(err->text), format, args);
}

void error_set(struct error *err, enum status status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	record(err, &(struct error){ .status = status }, format, args);
	va_end(args);
}

void error_pass(struct error *err, const struct error *cause, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	record(err, cause, format, args);
	va_end(args);
}

const char *error_source_name(enum error_source source)
{
	static const char *const names[] = {
		[SOURCE_NONE] = "",
		[SOURCE_CUDA] = "cuda",
		[SOURCE_NVML] = "nvml",
		[SOURCE_DATA] = "data",
		[SOURCE_ARITHMETIC] = "arithmetic",
		[SOURCE_STUCK] = "stuck",
	};

	return names[source];
}

const char *status_name(enum status status)
{
	static const char *const names[] = {
		[STATUS_OK] = "ok",           [STATUS_SKIPPED] = "skipped",
		[STATUS_CORRUPT] = "corrupt", [STATUS_TIMEOUT] = "timeout",
		[STATUS_ERROR] = "error",     [STATUS_USAGE] = "error",
	};

	return names[status];
}

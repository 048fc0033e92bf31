#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/text.h"

void error_set(struct error *err, enum status status, const char *format, ...)
{
	va_list args;

	if (err->status != STATUS_OK)
		return;
	err->status = status;
	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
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

void message(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	autofree char *text = xvasprintf(format, args);
	va_end(args);

	autofree char *printable = text_printable(text);

	fprintf(stderr, "gpusol: %s\n", printable);
}

enum exit_status error_exit_status(const struct error *err)
{
	message("%s", err->text);
	return err->status == STATUS_USAGE ? EXIT_USAGE : EXIT_UNMEASURED;
}

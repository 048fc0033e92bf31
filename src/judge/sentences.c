#include "judge/sentences.h"

#include "base/alloc.h"

void sentences_add(struct sentences *sentences, const char *format, ...)
{
	autofree char *before = sentences->text;
	va_list args;

	va_start(args, format);
	autofree char *added = xvasprintf(format, args);
	va_end(args);
	sentences->text = before ? xasprintf("%s %s", before, added) : xstrdup(added);
}

void sentences_publish(struct sentences *sentences, json_t *report, const json_t *gpu)
{
	if (sentences->text)
		report_note(report, gpu, NOTE_SUMMARY, "%s", sentences->text);
	free(sentences->text);
	sentences->text = NULL;
}

#include "render/page.h"

#include "render/matrix.h"
#include "render/prose.h"

static struct sheets *add_section(struct page *page, enum section_kind kind, const json_t *table)
{
	array_append(page->sections, page->count,
		     ((struct section){ .kind = kind, .table = table }));
	return &page->sections[page->count - 1].sheets;
}

static enum section_kind kind_of(const json_t *table)
{
	if (get_flag(table, "appendix"))
		return SECTION_APPENDIX;
	if (get_flag(table, "leads"))
		return SECTION_LEADING;
	if (get_flag(table, "linked"))
		return SECTION_LINKED;
	if (matrix_suits_verdicts(table))
		return SECTION_MATRIX;
	if (get_flag(table, "folded"))
		return SECTION_EVIDENCE;
	return column_named(table, "verdict") ? SECTION_VERDICTS : SECTION_RESULTS;
}

static void add_tables(struct page *page, const json_t *report, enum section_kind kind,
		       enum page_style style)
{
	json_each(table, get(report, "tables"))
		if ((style == PAGE_RANKED ? kind_of(table) : SECTION_RESULTS) == kind &&
		    json_array_size(get(table, "rows")))
			add_section(page, kind, table);
}

struct page page_of(const json_t *whole, const json_t *report, enum page_style style)
{
	const bool details = style == PAGE_DETAILED;
	struct page page = { 0 };

	prose_add_notes(add_section(&page, SECTION_ERRORS, NULL), report, NOTE_ERROR, false, false);
	prose_add_trouble(add_section(&page, SECTION_ANSWER, NULL), whole);
	prose_add_notes(add_section(&page, SECTION_ANSWER, NULL), report, NOTE_SUMMARY, details,
			true);
	add_tables(&page, report, SECTION_LEADING, style);
	prose_add_notes(add_section(&page, SECTION_ANSWER, NULL), report, NOTE_SUMMARY, details,
			false);
	sheets_add(add_section(&page, SECTION_ORIGIN, NULL), SHEET_RECORD, 2, prose_origin(report));
	prose_add_gpus(add_section(&page, SECTION_GPUS, NULL), report, details);
	for (enum section_kind kind = SECTION_VERDICTS; kind <= SECTION_EVIDENCE; kind++)
		add_tables(&page, report, kind, style);
	prose_add_notes(add_section(&page, SECTION_REMARKS, NULL), report, NOTE_REMARK, false,
			false);
	add_tables(&page, report, SECTION_LINKED, style);
	add_tables(&page, report, SECTION_APPENDIX, style);
	return page;
}

void page_free(struct page *page)
{
	array_each(section, page->sections, page->count)
		sheets_free(&section->sheets);
	free(page->sections);
}

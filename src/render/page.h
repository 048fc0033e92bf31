/* What a report shows to people, in the order that the terminal, SVG and HTML share. */
#pragma once

#include "render/sheet.h"

enum section_kind {
	SECTION_ERRORS,
	SECTION_ANSWER,
	SECTION_LEADING,
	SECTION_ORIGIN,
	SECTION_GPUS,
	SECTION_VERDICTS,
	SECTION_MATRIX,
	SECTION_RESULTS,
	SECTION_EVIDENCE,
	SECTION_REMARKS,
	SECTION_LINKED, /* what the cells of a grid lead to */
	SECTION_APPENDIX,
};

struct page {
	struct section {
		enum section_kind kind;
		const json_t *table; /* that has rows; NULL for a section of sheets */
		struct sheets sheets;
	} * sections;
	size_t count;
};

enum page_style {
	PAGE_PLAIN,    /* all tables are results, in the report's order */
	PAGE_DETAILED, /* the same, with nothing folded or merged */
	PAGE_RANKED,   /* verdicts come before their evidence, and an appendix last */
};

/* `report` may be abridged, but what failed is counted in the whole. */
struct page page_of(const json_t *whole, const json_t *report, enum page_style style);
void page_free(struct page *page);

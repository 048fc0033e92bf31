#include "topo/bitmap.h"

#include "base/units.h"

hwloc_bitmap_t bitmap_new(void)
{
	return allocated(hwloc_bitmap_alloc());
}

char *bitmap_text(hwloc_const_bitmap_t bitmap)
{
	char *text = NULL;

	hwloc_bitmap_list_asprintf(&text, bitmap);
	return allocated(text);
}

int bitmap_parse(const char *text, hwloc_bitmap_t bitmap, struct error *err)
{
	scoped(list_free) struct list list = { 0 };
	unsigned first;
	unsigned last;

	if (parse_list(text, &list, err) < 0)
		return -1;
	for (size_t i = 0; i < list.count; i++) {
		if (parse_index_range(list.items[i], &first, &last, err) < 0)
			return -1;
		hwloc_bitmap_set_range(bitmap, first, (int)last);
	}
	return 0;
}

void bitmap_prefer(hwloc_bitmap_t set, hwloc_const_bitmap_t preferred)
{
	if (hwloc_bitmap_intersects(set, preferred))
		hwloc_bitmap_and(set, set, preferred);
}

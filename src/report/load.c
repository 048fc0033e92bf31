#include "report/load.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"

static int check_objects(const json_t *parent, const char *key, size_t limit, struct error *err)
{
	const json_t *array = get(parent, key);

	if (!json_is_array(array))
		return fail(err, STATUS_USAGE, "\"%s\" is missing or not an array", key);
	if (json_array_size(array) > limit)
		return fail(err, STATUS_USAGE, "\"%s\" has more than %zu entries", key, limit);
	json_each(item, array)
		if (!json_is_object(item))
			return fail(err, STATUS_USAGE, "entry %zu of \"%s\" is not an object",
				    item_index + 1, key);
	return 0;
}

static int check_table(const json_t *table, struct error *err)
{
	if (!*get_text(table, "name"))
		return fail(err, STATUS_USAGE, "a table has no \"name\"");
	if (check_objects(table, "columns", REPORT_COLUMN_LIMIT, err) < 0)
		return -1;
	json_each(column, get(table, "columns"))
		if (!*get_text(column, "key"))
			return fail(err, STATUS_USAGE, "a column of table \"%s\" has no \"key\"",
				    get_text(table, "name"));
	return check_objects(table, "rows", SIZE_MAX, err);
}

static int check_report(const json_t *report, struct error *err)
{
	double format = get_number(report, "format");

	if (!(format >= 1) || format != trunc(format))
		return fail(err, STATUS_USAGE, "it has no \"format\" number");
	if (check_objects(report, "gpus", REPORT_GPU_LIMIT, err) < 0 ||
	    check_objects(report, "tables", REPORT_TABLE_LIMIT, err) < 0 ||
	    (get(report, "notes") && check_objects(report, "notes", SIZE_MAX, err) < 0))
		return -1;
	json_each(table, get(report, "tables"))
		if (check_table(table, err) < 0)
			return -1;
	return 0;
}

json_t *report_load(const char *path, struct error *err)
{
	scoped(contents_free) struct contents file = { 0 };
	struct error flaw = { 0 };
	json_error_t syntax;

	if (file_read(path, REPORT_SIZE_LIMIT, &file, err) < 0)
		return NULL;

	json_auto_t *report = json_loadb(file.data, file.size, 0, &syntax);

	if (!report)
		error_set(err, STATUS_USAGE, "%s:%d: not a whole JSON report: %s", path,
			  syntax.line, syntax.text);
	else if (get_number(report, "format") > REPORT_FORMAT)
		error_set(err, STATUS_USAGE,
			  "%s is in report format %g, from gpusol %s; this gpusol reads up to "
			  "format %d",
			  path, get_number(report, "format"), get_text(report, "version"),
			  REPORT_FORMAT);
	else if (check_report(report, &flaw) < 0)
		error_set(err, STATUS_USAGE, "%s is not a gpusol report: %s", path, flaw.text);
	else
		return json_incref(report);
	return NULL;
}

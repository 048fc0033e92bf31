#include "judge/check/criteria.h"

int criteria_read(const json_t *report, struct criteria *criteria, struct error *err)
{
	const json_t *saved = get(report, "criteria");

	if (!json_is_object(saved))
		return fail(err, STATUS_USAGE,
			    "the report has no \"criteria\", so it is not from 'gpusol check'");
	*criteria = (struct criteria){
		.quick = get_flag(saved, "quick"),
		.strict = get_flag(saved, "strict"),
		.expect_gpus = get_number(saved, "expect_gpus"),
		.baseline = get(saved, "baseline"),
	};
	json_each(limit, get(saved, "limits")) {
		struct error flaw = { 0 };

		if (limits_parse(&criteria->limits,
				 json_is_string(limit) ? json_string_value(limit) : "", &flaw) < 0)
			return fail(err, STATUS_USAGE, "a limit in the report is wrong: %s",
				    flaw.text);
	}
	return 0;
}

#include "cli/collect.h"

#include "base/message.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "judge/check/check.h"
#include "judge/outcome.h"

json_t *command_collect(const struct request *request)
{
	const struct command *command = request->command;
	json_auto_t *report = request_new_report(request);
	struct error err = { 0 };

	run_experiment(command->experiment, command->admits, command->conduct, &request->plan,
		       request->argv, progress_show, report, &err);
	progress_clear();
	if (err.status == STATUS_USAGE) {
		message("%s", err.text);
		return NULL;
	}
	check_name_profiles(report);
	if (command->conclude)
		command->conclude(report);
	return json_incref(report);
}

enum exit_status command_measure(const struct request *request)
{
	json_auto_t *report = command_collect(request);
	struct error why = { 0 };

	if (!report)
		return EXIT_USAGE;

	const struct command *command = request->command;
	enum exit_status status = output_deliver(
		request, report, (command->outcome ? command->outcome : outcome_of)(report, &why));

	if (why.status != STATUS_OK)
		message("%s", why.text);
	return status;
}

/* What the kernel has logged since it started. The GPU works now, so none of it fails. */
#include "base/alloc.h"
#include "judge/facts/xid.h"
#include "judge/rules/answer.h"

#define XID_OFF_BUS 79

const char *unless_log_is_unread(const struct subject *subject)
{
	const struct node_facts *node = &subject->run->node;

	if (node->log == FACT_NOT_GATHERED)
		return "the version that wrote the report did not gather it";
	if (node->log == FACT_MISSING && subject->run->failure)
		return "the run did not finish";
	return node->log == FACT_ABSENT ? node->log_error : NULL;
}

static bool is_off_bus(const struct logged *event)
{
	return event->kind == LOGGED_OFF_BUS ||
	       (event->kind == LOGGED_XID && event->code == XID_OFF_BUS);
}

/* An Xid at another address is of a GPU outside this run, unless the node has lost that GPU. */
static bool counts(const struct run *run, const struct logged *event)
{
	if (event->kind == LOGGED_AER)
		return !event->corrected;
	if (event->kind == LOGGED_SXID)
		return event->fatal;
	if (!event->gpu)
		return is_off_bus(event) && !run->narrowed &&
		       (double)run->count >= run->visible.value;
	return is_off_bus(event) || event->fatal ||
	       (xid_meaning(event->code).gravity == XID_HARDWARE && !event->non_fatal);
}

static char *describe(const struct logged *event)
{
	char *text = event->kind == LOGGED_XID ? xasprintf("Xid %.0f (%s)", event->code,
							   xid_meaning(event->code).meaning)
		     : event->kind == LOGGED_SXID
			     ? xasprintf("the fatal SXid %.0f of an NVSwitch", event->code)
		     : event->kind == LOGGED_AER ? xstrdup("an uncorrected PCIe error")
						 : xstrdup("a GPU that has fallen off the bus");

	if (!event->gpu || event->kind == LOGGED_AER)
		text_add(&text, " ", "at %s", event->pci);
	if (event->count > 1)
		text_add(&text, ", ", "%.0f times", event->count);
	if (*event->last)
		text_add(&text, ", ", "%sat %s", event->count > 1 ? "last " : "", event->last);
	return text;
}

void judge_kernel_log(const struct subject *subject, struct answer *answer)
{
	const struct node_facts *node = &subject->run->node;
	const struct logged *first = NULL;
	autofree char *others = xstrdup("");

	array_each(event, node->events, node->event_count) {
		if (event->gpu != subject->gpu || !counts(subject->run, event))
			continue;
		if (first && strlen(others) < sizeof(answer->evidence))
			text_take(&others, "; ", describe(event));
		first = first ? first : event;
	}
	if (first) {
		autofree char *text = describe(first);

		found_fault(answer, FAULT_MINOR, "the kernel's log has %s", text);
		because(answer, CAUSE_EARLIER_FAULT, "%s%s",
			*others ? "it also has " : first->message, others);
		answer->code = (uint64_t)first->code;
	} else if (node->log_dropped) {
		found_nothing(answer, "the kernel's log was not judged whole", CAUSE_NOT_TESTED,
			      "it has too many kinds of events");
	} else if (node->log == FACT_KNOWN) {
		found_fault(answer, FAULT_NONE, "the log has no fault of it");
	}
}

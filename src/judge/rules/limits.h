/* The limits that are in force: a rule's own, or the user's. */
#pragma once

#include "base/error.h"
#include "judge/rules/rule.h"

/*
 * Applies the value of one --limit: ITEM=VALUE, ITEM=WARN:FAIL, ITEM=off or ITEM=default, or
 * several between commas. A lone value becomes the item's only limit. Fails with STATUS_USAGE.
 */
int limits_parse(struct limits *limits, const char *text, struct error *err);

/* The same for one item. Returns the rule that got the limit, or NULL. */
const struct rule *limits_set(struct limits *limits, const struct rule *rule, const char *value,
			      struct error *err);

/* The names that it takes, between spaces. The caller frees them. */
char *limits_names(void);

/* What the user has said of an item. */
struct limit limits_given(const struct limits *limits, const char *item);

/* Whether the user said ITEM=off. */
bool limit_is_off(struct limit limit);

/* The same, of the rule or of the one that it follows. */
bool rule_is_off(const struct rule *rule, const struct limits *limits);

/* That of the subject's rule. Without a run, it is the one that has no condition. */
struct limit limit_for(const struct subject *subject);

/* VERDICT_UNKNOWN for NAN. */
enum verdict limit_judge(struct limit limit, double value);

/* Which runs are of one host, and which of the expected hosts sent none. */
#include "base/alloc.h"
#include "base/text.h"
#include "judge/fleet/fleet.h"

static size_t short_length(const char *name)
{
	return strcspn(name, ".");
}

static bool share_short_name(const char *a, const char *b)
{
	return short_length(a) == short_length(b) && !strncasecmp(a, b, short_length(a));
}

/* By the name without its domain, and then by the domain. */
static int compare_names(const void *left, const void *right)
{
	const char *a = (*(const struct run *const *)left)->host_name;
	const char *b = (*(const struct run *const *)right)->host_name;
	size_t length = short_length(a);

	if (length != short_length(b))
		return length < short_length(b) ? -1 : 1;
	return strcasecmp(a, b) ? strcasecmp(a, b) : strcmp(a, b);
}

/* Of two from one instant the slower counts as newer, so that a tie hides no fall. */
static int compare_times(const void *left, const void *right)
{
	const struct run *a = *(const struct run *const *)left;
	const struct run *b = *(const struct run *const *)right;

	if (a->dating != b->dating)
		return a->dating > b->dating ? -1 : 1;
	if (a->started != b->started)
		return a->started > b->started ? -1 : 1;
	if (a->rate_sum != b->rate_sum)
		return a->rate_sum < b->rate_sum ? -1 : 1;
	return compare_names(left, right);
}

static void add_host(struct fleet *fleet, struct run **runs, size_t count)
{
	qsort(runs, count, sizeof(void *), compare_times);
	for (size_t i = 0; i < count; i++)
		runs[i]->host = fleet->host_count;
	array_append(
		fleet->hosts, fleet->host_count,
		((struct host){ .name = runs[0]->host_name, .runs = runs, .run_count = count }));
}

/* These share a short name, and those without a domain come first. */
static void add_namesakes(struct fleet *fleet, struct run **runs, size_t count)
{
	const char *last = runs[count - 1]->host_name;
	bool one_domain = true;

	for (size_t i = 0; i < count; i++)
		one_domain &=
			!strchr(runs[i]->host_name, '.') || !strcasecmp(runs[i]->host_name, last);
	each_group(first, end, count,
		   one_domain || !strcasecmp(runs[first]->host_name, runs[end]->host_name))
		add_host(fleet, runs + first, end - first);
}

void fleet_find_hosts(struct fleet *fleet)
{
	struct run **runs = fleet->runs;

	if (fleet->run_count)
		qsort(runs, fleet->run_count, sizeof(void *), compare_names);
	each_group(first, end, fleet->run_count,
		   share_short_name(runs[first]->host_name, runs[end]->host_name))
		add_namesakes(fleet, runs + first, end - first);
}

/* In lower case, and without the domain if `whole` is false. The caller frees it. */
static char *folded(const char *name, bool whole)
{
	char *key = text_lower(name);

	if (!whole)
		key[short_length(key)] = '\0';
	return key;
}

static const json_t *look_up(const json_t *numbers, const char *name, bool whole)
{
	autofree char *key = folded(name, whole);

	return get(numbers, key);
}

static void enter(json_t *numbers, const char *name, bool whole, size_t host)
{
	autofree char *key = folded(name, whole);

	number_for(numbers, key, host);
}

/* The host that has this name without its domain, unless it already stands for another domain's. */
static const json_t *look_up_unclaimed(const struct fleet *fleet, const json_t *numbers,
				       const char *name)
{
	const json_t *found = look_up(numbers, name, false);
	const char *claim = found ? fleet->hosts[json_integer_value(found)].listed_as : NULL;

	return claim && strchr(claim, '.') && strcasecmp(claim, name) != 0 ? NULL : found;
}

void fleet_expect(struct fleet *fleet, const struct list *names)
{
	json_auto_t *by_name = json_object();
	json_auto_t *by_short_name = json_object();

	for (size_t i = 0; i < fleet->host_count; i++) {
		enter(by_name, fleet->hosts[i].name, true, i);
		enter(by_short_name, fleet->hosts[i].name, false, i);
	}
	for (size_t i = 0; i < names->count; i++) {
		const char *name = names->items[i];
		const json_t *found = look_up(by_name, name, true);

		found = found ? found : look_up(by_short_name, name, true);
		found = found ? found : look_up_unclaimed(fleet, by_name, name);
		if (found) {
			fleet->hosts[json_integer_value(found)].listed_as = name;
			continue;
		}
		enter(by_name, name, true, fleet->host_count);
		array_append(fleet->hosts, fleet->host_count,
			     ((struct host){ .name = name, .listed_as = name }));
	}
}

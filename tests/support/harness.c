#include "support/harness.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/file.h"

/* What tests are lent stays reachable from here, so that it is no leak. */
static json_t *kept;

static json_t *keep(json_t *value)
{
	kept = kept ? kept : json_array();
	json_array_append_new(kept, value);
	return value;
}

static const char *keep_file(const char *path)
{
	scoped(contents_free) struct contents file = { 0 };
	struct error err = { 0 };

	ck_assert_msg(file_read(path, SIZE_MAX / 2, &file, &err) == 0, "%s", err.text);
	return json_string_value(keep(json_stringn_nocheck(file.data, file.size)));
}

struct result shell(const char *fake, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	autofree char *command = xvasprintf(format, args);
	va_end(args);

	/* The fake's GPUs are not on this machine's bus, which takes a virtual machine long to
	 * read. */
	bool own_topology = strstr(command, "HWLOC_") || getenv("HWLOC_XMLFILE");
	autofree char *script = xasprintf(
		"exec </dev/null >.out 2>.err; %s\n%s\n%s",
		fake ? "export LD_LIBRARY_PATH=\"$BUILD/tests/fake\"" : "",
		fake && !own_topology ? "export HWLOC_COMPONENTS=-linux:pci" : "", command);

	setenv("FAKE", fake ? fake : "", 1);

	int status = system(script); /* NOLINT(cert-env33-c): a shell is the point */
	struct result result = {
		.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
		.out = keep_file(".out"),
		.err = keep_file(".err"),
	};

	/* A worker's exit status does not reach us, but its complaints do. */
	assert_lacks(result.err, "Sanitizer");
	assert_lacks(result.err, "runtime error");
	result.report = keep(json_loads(result.out, 0, NULL));
	return result;
}

void refuse_system_call(long number, int error)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (unsigned)error),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { .len = ARRAY_SIZE(filter), .filter = filter };

	ck_assert_int_eq(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
	ck_assert_int_eq(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
}

void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	ck_assert_msg(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
}

json_t *parse_json(const char *text)
{
	autofree char *proper = xstrdup(text);
	json_error_t error;

	for (char *quote = proper; (quote = strchr(quote, '\''));)
		*quote = '"';

	json_t *value = json_loads(proper, 0, &error);

	ck_assert_msg(value, "%s in %s", error.text, text);
	return keep(value);
}

static bool matches(const json_t *row, json_t *match)
{
	const char *key;
	json_t *value;

	json_object_foreach(match, key, value)
		if (!same_value(get(row, key), value))
			return false;
	return true;
}

size_t count_rows(const json_t *report, const char *table, const char *match)
{
	json_t *wanted = parse_json(match);
	size_t count = 0;

	ck_assert_msg(report_rows(report, table), "no table %s", table);
	json_each(row, report_rows(report, table))
		count += matches(row, wanted);
	return count;
}

const json_t *the_row(const json_t *report, const char *table, const char *match)
{
	size_t count = count_rows(report, table, match);
	json_t *wanted = parse_json(match);

	ck_assert_msg(count == 1, "%zu rows of %s match %s", count, table, match);
	json_each(row, report_rows(report, table))
		if (matches(row, wanted))
			return row;
	return NULL;
}

const char *notes_of(const json_t *report)
{
	json_t *text = keep(json_string(""));

	json_each(note, get(report, "notes"))
		text = keep(
			json_sprintf("%s%s\n", json_string_value(text), get_text(note, "text")));
	return json_string_value(text);
}

uint64_t random_below(uint64_t *state, uint64_t limit)
{
	*state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (*state >> 32 | *state << 32) % limit;
}

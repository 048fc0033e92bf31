#include "base/hostlist.h"
#include "support/harness.h"

static char *rewritten(const char *text, struct error *err)
{
	scoped(list_free) struct list names = { 0 };

	write_file("f", text);
	if (hostlist_read("f", &names, err) < 0)
		return NULL;
	return hostlist_write((const char *const *)names.items, names.count);
}

static const char *const lists[][2] = {
	{ "n3\nn1\nn2\nn2\nn7", "n[1-3,7]" },
	{ "\xef\xbb\xbf# rack 1\r\n\r\n  n[01-03] # new\r\nlogin, n04;\"n06\"\r\n",
	  "login,n[01-04,06]" },
	{ "n[8-11],n[098-101]", "n[098-099,8-11,100-101]" },
	{ "n[098-101]", "n[098-101]" },
	{ "r[1-2]n[1, 3]", "r1n[1,3],r2n[1,3]" },
	{ "n[1-2]-ib n5", "n1-ib,n2-ib,n5" },
	{ "n12345678901 n12345678902 7 8", "7,8,n12345678901,n12345678902" },
};

START_TEST(a_list_is_read_and_written_short)
{
	struct error err = { 0 };
	autofree char *text = rewritten(lists[_i][0], &err);

	ck_assert_str_eq(err.text, "");
	ck_assert_str_eq(text, lists[_i][1]);
}
END_TEST

static const char *const mistakes[][2] = {
	{ "# nothing\n", "names no host" }, { "a\nn[1-", "f:2: 'n[1-' is not a host name" },
	{ "n[5-1]", "rising numbers" },     { "n[]", "rising numbers" },
	{ "n[1,]", "rising numbers" },      { "n1 slots=8", "'slots=8' is not a host name" },
	{ "all", "is not a host name" },    { "n[0-999999999]", "limit of 1000000 hosts" },
};

START_TEST(a_mistake_is_named)
{
	struct error err = { 0 };

	ck_assert_ptr_null(rewritten(mistakes[_i][0], &err));
	assert_contains(err.text, mistakes[_i][1]);
}
END_TEST

START_TEST(writing_keeps_exactly_the_names)
{
	scoped(list_free) struct list names = { 0 };
	scoped(list_free) struct list back = { 0 };
	json_auto_t *given = json_object();
	json_auto_t *got = json_object();
	struct error err = { 0 };
	uint64_t state = (uint64_t)_i;

	for (int i = 0; i < 200; i++) {
		int width = (int)random_below(&state, 4);
		char *name = xasprintf("n%0*d", width, (int)random_below(&state, 120));

		array_append(names.items, names.count, name);
		put_flag(given, name, true);
	}

	autofree char *text = hostlist_write((const char *const *)names.items, names.count);

	write_file("f", text);
	ck_assert_int_eq(hostlist_read("f", &back, &err), 0);
	for (size_t i = 0; i < back.count; i++)
		put_flag(got, back.items[i], true);
	ck_assert(json_equal(given, got));
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_list_is_read_and_written_short, lists),
	TEST_EACH(a_mistake_is_named, mistakes),
	TEST_ROUNDS(writing_keeps_exactly_the_names, 10),
	{ 0 },
};

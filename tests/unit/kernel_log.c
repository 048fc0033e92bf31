/* The reader of kernel logs. */
#include <fcntl.h>
#include <unistd.h>

#include "logs/kernel.h"
#include "support/harness.h"

#define XID "NVRM: Xid (PCI:0000:3B:00): 79, pid='<unknown>', GPU has fallen off the bus."
#define AT "[  7.000000] "
#define BOOT "[    0.000000] Linux version 6.8.0\n"

static struct kernel_log found;

/* As a report with the one table "log". */
static const json_t *read_log(const char *path)
{
	json_t *report = parse_json("{'tables': [{'name': 'log', 'rows': []}]}");
	struct error err = { 0 };
	const char *key;
	json_t *row;

	kernel_log_free(&found);
	ck_assert_msg(kernel_log_read(&found, path, &err) == 0, "%s", err.text);
	json_object_foreach(found.events, key, row)
		json_array_append(report_rows(report, "log"), row);
	return report;
}

static const json_t *read_text(const char *text)
{
	write_file("log", text);
	return read_log("log");
}

/* Without a time, the line is not the kernel's. */
static const struct {
	const char *line;
	const char *time;
} stamps[] = {
	{ "4,1021,1234500000,-,caller=T9;" XID "\n SUBSYSTEM=pci\n", "1234.5 s after boot" },
	{ "[ 1234.500000] " XID "\r\n", "1234.5 s after boot" },
	{ "[ 1234.500000][  T812] " XID, "1234.5 s after boot" },
	{ "<4>[ 1234.500000] " XID, "1234.5 s after boot" },
	{ "kern  :warn  : [ 1234.500000] " XID, "1234.5 s after boot" },
	{ "\033[32m[ 1234.500000] \033[0m\033[1m" XID "\033[0m", "1234.5 s after boot" },
	{ "[ 1234.500000] n1 kernel: " XID, "1234.5 s after boot" },
	{ "\xef\xbb\xbf[Tue Nov  3 10:00:00 2026] " XID, "Tue Nov  3 10:00:00 2026" },
	{ "2026-11-03T23:30:00,123456-05:00 " XID, "2026-11-04T04:30:00Z" },
	{ "kern  :err   : 2026-11-03T10:00:00,000001+0000 " XID, "2026-11-03T10:00:00Z" },
	{ "2026-11-03T10:00:00+0530 n1 kernel: " XID, "2026-11-03T04:30:00Z" },
	{ "2026-11-03T10:00:00.5Z n1 kernel: [ 12.000000] " XID, "2026-11-03T10:00:00Z" },
	{ "Nov 03 10:00:00 n1 kernel: " XID, "Nov 03 10:00:00" },
	{ "Nov 03 10:00:00.123456 n1 kernel: " XID, "Nov 03 10:00:00" },
	{ "Nov  3 10:00:00 n1 kernel: [ 1234.500000] " XID, "Nov  3 10:00:00" },
	{ XID, "" },
	{ "12,1021,1234500000,-;" XID, NULL },
	{ "<12>[ 1234.500000] " XID, NULL },
	{ "user  :warn  : [ 1234.500000] " XID, NULL },
	{ "Nov  3 10:00:00 n1 root: " XID, NULL },
	{ "2026-11-03T10:00:00+0000 n1 sh[7]: kernel: " XID, NULL },
	{ "[ 1234.500000] n1 sh[7]: " XID, NULL },
};

START_TEST(each_tools_line_gives_the_same_event)
{
	autofree char *text = xasprintf("%s%s", stamps[_i].time ? "" : BOOT, stamps[_i].line);
	const json_t *log = read_text(text);

	ck_assert_uint_eq(count_rows(log, "log", "{}"), stamps[_i].time != NULL);
	if (!stamps[_i].time)
		return;

	const json_t *row = the_row(
		log, "log", "{'event': 'xid', 'code': 79, 'pci': '0000:3b:00.0', 'count': 1}");

	assert_text(row, "first", stamps[_i].time);
	assert_text(row, "message", XID);
	ck_assert(found.wrapped);
}
END_TEST

#define SXID AT "nvidia-nvswitch3: SXid (PCI:0000:05:00.0): 12028, "
#define AER AT "pcieport 0000:90:01.0: AER: PCIe Bus Error: severity="
#define GONE "'event': 'off-bus', 'pci': '0000:b3:00.0', 'count': 1, 'first': '7.0 s after boot'"

/* Each makes one row. */
static const struct {
	const char *lines;
	const char *row;
} events[] = {
	{ AT "NVRM: Xid (0001:86:00): 48, An uncorrectable error\n"
	     "[ 9.000000] NVRM: Xid (PCI:0001:86:00 GPU-I:05): 48, again",
	  "{'pci': '0001:86:00.0', 'code': 48, 'severity': null, 'count': 2, "
	  "'first': '7.0 s after boot', 'last': '9.0 s after boot'}" },
	{ AT "NVRM: Xid (PCI:0018:01:00): 149, NETIR Fatal   XC0 i0", "{'severity': 'fatal'}" },
	{ AT "NVRM: Xid (PCI:0018:01:00): 145, RLW Nonfatal XC0 i0", "{'severity': 'non-fatal'}" },
	{ "Nov  3 10:00:00 n1 kernel: message repeated 4 times: [ " XID "]", "{'count': 4}" },
	{ SXID "Non-fatal, Link 32 egress\n" SXID "Severity 0 Engine instance 32\n" SXID
	       "Data {0x1}",
	  "{'event': 'sxid', 'code': 12028, 'severity': 'non-fatal', 'count': 1}" },
	{ SXID "Fatal, Link 4 ingress", "{'pci': '0000:05:00.0', 'severity': 'fatal'}" },
	{ AT "NVRM: GPU 0000:b3:00.0: GPU has fallen off the bus.", "{" GONE "}" },
	{ AT "NVRM: The NVIDIA GPU 0000:b3:00.0\n   NVRM: (PCI ID: 10de:2335) installed in this "
	     "system has\n   NVRM: fallen off the bus and is not responding to commands.",
	  "{" GONE "}" },
	{ "3,9,7000000,-;NVRM: The NVIDIA GPU 0000:b3:00.0\\x0aNVRM: fallen off the bus",
	  "{" GONE "}" },
	{ AT "pcieport 0000:00:01.0: AER: Corrected error received: 0000:90:01.0\n" AER
	     "Corrected, type=Physical Layer\n" AER "Correctable, type=Data Link Layer",
	  "{'event': 'aer', 'pci': '0000:90:01.0', 'code': null, 'severity': 'corrected', 'count': "
	  "2}" },
	{ AER "Uncorrectable (Non-Fatal), type=Transaction Layer", "{'severity': 'non-fatal'}" },
	{ AER "Uncorrected (Fatal), type=Inaccessible", "{'severity': 'fatal'}" },
	{ AT "{1}[Hardware Error]:  Error 0, type: recoverable\n" AT
	     "{1}[Hardware Error]:   device_id: 0000:54:01.0",
	  "{'event': 'aer', 'pci': '0000:54:01.0', 'severity': 'non-fatal'}" },
	{ AT XID "\n-- Boot 0123abcd --\n" SXID "Fatal", "{'event': 'sxid'}" },
	{ AT XID "\n-- Reboot --\n" SXID "Fatal", "{'event': 'sxid'}" },
	{ AT XID "\nNov  3 10:00:00 n1 kernel: " BOOT SXID "Fatal", "{'event': 'sxid'}" },
	{ AT XID "\nNov  3 10:00:00 n1 sh[7]: Linux version 6\n" AT "a Linux version 2",
	  "{'code': 79}" },
};

START_TEST(lines_become_one_event)
{
	const json_t *log = read_text(events[_i].lines);

	ck_assert_uint_eq(count_rows(log, "log", "{}"), 1);
	the_row(log, "log", events[_i].row);
}
END_TEST

START_TEST(damage_hides_no_later_line)
{
	shell(NULL, "{ printf '" BOOT "[ 1.0] cut'; head -c 5000 /dev/zero; printf '" AT
		    "NVRM: Xid (PCI:0000:01:00): 13, x'; yes \xc3\xa9 | head -99999 | tr -d '\\n'; "
		    "printf '\\n" SXID "Fatal \\377\\7'; } >log");

	const json_t *log = read_log("log");

	ck_assert(!found.wrapped);
	ck_assert_uint_eq(strlen(get_text(the_row(log, "log", "{'code': 13}"), "message")), 199);
	assert_contains(get_text(the_row(log, "log", "{'code': 12028}"), "message"), "\\xff\\x07");
}
END_TEST

START_TEST(a_storm_of_one_kind_leaves_room_for_the_others)
{
	shell(NULL,
	      "seq -f '" AT "NVRM: Xid (PCI:0000:01:00): %%g, x' %d >log; echo '" SXID
	      "Fatal' >>log",
	      KERNEL_EVENT_LIMIT + 5);
	ck_assert_uint_eq(count_rows(read_log("log"), "log", "{}"), KERNEL_EVENT_LIMIT + 1);
	ck_assert_uint_eq(found.dropped, 5);
}
END_TEST

/* Like /dev/kmsg, a terminal is a device that has no end. */
START_TEST(a_device_is_read_without_waiting_and_gives_the_time_of_day)
{
	int terminal = posix_openpt(O_RDWR | O_NOCTTY);
	struct timespec up;
	struct tm first = { 0 };

	ck_assert(terminal >= 0 && unlockpt(terminal) == 0);
	clock_gettime(CLOCK_MONOTONIC, &up);
	dprintf(terminal, "4,7,%lld000000,-;%s\n", (long long)up.tv_sec + 1000, XID);
	ck_assert(strptime(get_text(the_row(read_log(ptsname(terminal)), "log", "{}"), "first"),
			   "%Y-%m-%dT%TZ", &first));
	ck_assert_double_eq_tol(difftime(timegm(&first), time(NULL)), 1000, 100);
}
END_TEST

const struct test tests[] = {
	TEST_EACH(each_tools_line_gives_the_same_event, stamps),
	TEST_EACH(lines_become_one_event, events),
	TEST(damage_hides_no_later_line),
	TEST(a_storm_of_one_kind_leaves_room_for_the_others),
	TEST(a_device_is_read_without_waiting_and_gives_the_time_of_day),
	{ 0 },
};

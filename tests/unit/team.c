/* Teams of threads, with a driver that does nothing but note each thread's context. */
#include <sched.h>

#include "measure/team.h"
#include "support/harness.h"
#include "topo/binding.h"

#define THREADS 5
#define MEETINGS 20

static _Thread_local CUcontext current;

static CUresult set_current(CUcontext context)
{
	current = context;
	return CUDA_SUCCESS;
}

static struct team_site unpinned_site(void)
{
	static const struct placement placement = { .cpu = -1 };
	static struct gpu gpu = { .context = (CUcontext)&gpu };

	cu.cuCtxSetCurrent = set_current;
	return (struct team_site){ .gpu = &gpu, .placement = &placement };
}

/* The counts are not atomic, so only the meetings can keep them in step. */
static int count_in_step(const struct teammate *self, struct error *err)
{
	unsigned *counts = self->context;

	if (!current)
		return fail(err, STATUS_ERROR, "thread %u has no context", self->index);
	for (unsigned meeting = 1; meeting <= MEETINGS; meeting++) {
		counts[self->index]++;
		team_meet(self);
		for (unsigned i = 0; i < THREADS; i++)
			if (counts[i] != meeting)
				return fail(err, STATUS_ERROR, "thread %u is out of step", i);
		team_meet(self);
	}
	return 0;
}

START_TEST(a_meeting_waits_for_every_thread)
{
	unsigned counts[THREADS] = { 0 };
	struct error err = { 0 };

	ck_assert_msg(team_run(unpinned_site(), THREADS, count_in_step, counts, &err) == 0, "%s",
		      err.text);
	ck_assert_uint_eq(counts[THREADS - 1], MEETINGS);
}
END_TEST

static int fail_or_wait(const struct teammate *self, struct error *err)
{
	if (self->index == *(const unsigned *)self->context)
		return fail(err, STATUS_CORRUPT, "the cause");
	if (self->index % 2)
		team_meet(self);
	else
		while (!team_failed(self))
			sched_yield();
	return fail(err, STATUS_ERROR, "an effect");
}

START_TEST(the_first_error_ends_all_and_is_kept)
{
	unsigned culprit = (unsigned)_i;
	struct error err = { 0 };

	ck_assert_int_eq(team_run(unpinned_site(), THREADS, fail_or_wait, &culprit, &err), -1);
	ck_assert_int_eq(err.status, STATUS_CORRUPT);
	ck_assert_str_eq(err.text, "the cause");
}
END_TEST

static int note_cpu(const struct teammate *self, struct error *err)
{
	autobitmap hwloc_bitmap_t cpus = bitmap_new();

	binding_get_cpus(cpus);
	((int *)self->context)[self->index] = hwloc_bitmap_first(cpus);
	return hwloc_bitmap_weight(cpus) == 1 ? 0 : fail(err, STATUS_ERROR, "not pinned");
}

START_TEST(threads_get_cpus_of_their_own)
{
	scoped(machine_free) struct machine machine = { 0 };
	struct team_site site = unpinned_site();
	struct error err = { 0 };
	int cpus[2];

	ck_assert_int_eq(machine_load(&machine, NULL, &err), 0);

	const struct placement placement = { .pool = machine.allowed_cpus,
					     .cpu = hwloc_bitmap_first(machine.allowed_cpus) };

	site.machine = &machine;
	site.placement = &placement;
	ck_assert_int_eq(binding_set_cpu(&machine, placement.cpu, &err), 0);
	ck_assert_int_eq(team_run(site, 2, note_cpu, cpus, &err), 0);
	ck_assert((cpus[0] != cpus[1]) == (hwloc_bitmap_weight(placement.pool) > 1));
}
END_TEST

START_TEST(the_size_of_a_team_is_checked)
{
	struct error err = { 0 };

	ck_assert_int_eq(team_run(unpinned_site(), _i ? TEAM_LIMIT + 1 : 0, note_cpu, NULL, &err),
			 -1);
	ck_assert_int_eq(err.status, STATUS_USAGE);
}
END_TEST

const struct test tests[] = {
	TEST(a_meeting_waits_for_every_thread),
	TEST_ROUNDS(the_first_error_ends_all_and_is_kept, THREADS),
	TEST(threads_get_cpus_of_their_own),
	TEST_ROUNDS(the_size_of_a_team_is_checked, 2),
	{ 0 },
};

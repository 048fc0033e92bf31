#include "measure/convention.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/text.h"
#include "gpu/buffer.h"
#include "measure/launch.h"
#include "measure/pattern.h"

#define SCRATCH_BYTES (16 * MIB)
#define SCRATCH_BLOCKS 4
#define LARGEST_ELEMENT 64
#define POISON 0xa5
/* What any kernel may have without asking. */
#define USUAL_SHARED_BYTES (48 * 1024)

struct rig {
	struct gpu *gpu;
	CUfunction function;
	unsigned most_threads;
	struct buffer src, dst;
	uint64_t bytes;
	unsigned char *sent, *poison, *arrived;
};

/* One way to launch the kernel, and how it went. */
struct guess {
	struct convention convention;
	double wrong; /* as a share of the bytes; INFINITY if it makes no sense */
};

static void rig_close(struct rig *rig)
{
	buffer_free(&rig->src);
	buffer_free(&rig->dst);
	free(rig->sent);
	free(rig->poison);
	free(rig->arrived);
}

static int rig_open(struct rig *rig, struct kernel *kernel, struct error *err)
{
	struct gpu *gpu = rig->gpu;
	int threads, shared;

	rig->bytes = MIN(SCRATCH_BYTES, gpu->device.memory_bytes / 16);
	rig->sent = xcalloc(1, rig->bytes);
	rig->arrived = xcalloc(1, rig->bytes);
	rig->poison = memset(xcalloc(1, rig->bytes), POISON, rig->bytes);
	pattern_fill(pattern_new(), rig->sent, rig->bytes);
	for (uint64_t i = 0; i < rig->bytes; i++)
		rig->sent[i] ^= rig->sent[i] == POISON;
	if (buffer_alloc(&rig->src, gpu, rig->bytes, err) < 0 ||
	    buffer_alloc(&rig->dst, gpu, rig->bytes, err) < 0 ||
	    gpu_upload(gpu, rig->src.address, rig->sent, rig->bytes, err) < 0 ||
	    module_function(gpu, kernel->name, &rig->function, err) < 0 ||
	    CU(err, cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
				       rig->function)) < 0 ||
	    CU(err,
	       cuFuncGetAttribute(&shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, rig->function)) < 0)
		return -1;
	rig->most_threads = (unsigned)threads;
	if (kernel->code.uses_shared && !shared && !kernel->convention.shared)
		kernel->convention.shared = USUAL_SHARED_BYTES;
	return launch_allow_shared(rig->function, kernel, err);
}

/* Launches once. Gives the distance from the first byte that was written to the last. */
static int run(struct rig *rig, const struct convention *convention, uint64_t count,
	       uint64_t blocks, uint64_t *span, struct error *err)
{
	struct call call = { rig->dst.address, rig->src.address,         count,
			     blocks,           convention->tile_threads, convention->shared };
	uint64_t first = 0, end = rig->bytes;

	if (gpu_upload(rig->gpu, rig->dst.address, rig->poison, rig->bytes, err) < 0 ||
	    launch_call(rig->function, convention, &call, rig->gpu->stream, err) < 0 ||
	    CU(err, cuStreamSynchronize(rig->gpu->stream)) < 0 ||
	    gpu_download(rig->gpu, rig->arrived, rig->dst.address, rig->bytes, err) < 0)
		return -1;
	while (end >= KIB && !memcmp(rig->arrived + end - KIB, rig->poison, KIB))
		end -= KIB;
	while (end && rig->arrived[end - 1] == POISON)
		end--;
	while (first < end && rig->arrived[first] == POISON)
		first++;
	*span = end - first;
	return 0;
}

/* Copies `bytes` as the guess says, and adds up what is wrong in them and written beyond them. */
static int score(struct rig *rig, struct guess *guess, uint64_t bytes, uint64_t blocks,
		 struct error *err)
{
	uint64_t span, wrong = 0;

	if (run(rig, &guess->convention, bytes / MAX(guess->convention.element, 1), blocks, &span,
		err) < 0)
		return -1;
	for (uint64_t i = 0; i < bytes; i++)
		wrong += rig->arrived[i] != rig->sent[i];
	guess->wrong = span ? (double)(wrong + span - MIN(span, bytes)) / (double)bytes : INFINITY;
	return 0;
}

/* With blocks to spare, only the count ends the copy. Leaves 0 if it does not. */
static int find_element(struct rig *rig, struct convention *convention, struct error *err)
{
	uint64_t count = rig->bytes / 2 / LARGEST_ELEMENT;
	uint64_t block = convention->tile;
	uint64_t span;

	if (!block && run(rig, convention, count, 1, &block, err) < 0)
		return -1;
	if (!block)
		return 0;
	if (run(rig, convention, count, MAX(count * LARGEST_ELEMENT / block, 1), &span, err) < 0)
		return -1;
	if (span < count * LARGEST_ELEMENT * 3 / 4)
		convention->element = (unsigned)((span + count / 2) / count);
	return 0;
}

/* At one block size. A second block adds nothing to a kernel that loops, and else one tile. */
static int try_guess(struct rig *rig, struct guess *guess, struct error *err)
{
	struct convention *c = &guess->convention;
	bool counted = convention_argument(c, ARGUMENT_COUNT);
	uint64_t one = c->tile, two;

	guess->wrong = INFINITY;
	if (counted && !c->element && find_element(rig, c, err) < 0)
		return -1;
	if (counted && !c->element)
		return 0;

	uint64_t element = MAX(c->element, 1);
	uint64_t count = rig->bytes / 2 / element / KIB * KIB;

	if (!c->loops && !c->tile) {
		if (run(rig, c, count, 1, &one, err) < 0 || run(rig, c, count, 2, &two, err) < 0)
			return -1;
		c->loops = two <= one + one / 32;
		c->tile = c->loops ? 0 : (unsigned)(two - one);
	}
	if (c->loops ? !counted : c->tile > rig->bytes / SCRATCH_BLOCKS)
		return 0;
	if (score(rig, guess, c->loops ? count * element : SCRATCH_BLOCKS * (uint64_t)c->tile,
		  SCRATCH_BLOCKS, err) < 0)
		return -1;
	/* Blocks that overlap are larger than the kernel expects, and do their work twice. */
	guess->wrong += !c->loops && one > c->tile;
	return 0;
}

static int try_block_sizes(struct rig *rig, const struct kernel *kernel,
			   const struct convention *arguments, struct guess *best,
			   struct error *err)
{
	static const unsigned usual_first[] = { 256, 128, 512, 1024, 64, 32 };
	/* If the size is built in, a larger one may run off the end of an array. */
	static const unsigned small_first[] = { 32, 64, 128, 256, 512, 1024 };
	const unsigned *sizes = kernel->code.reads_block_size ? usual_first : small_first;
	unsigned declared = kernel->threads ? kernel->threads : kernel->code.most_threads;

	for (size_t i = !declared; i <= ARRAY_SIZE(usual_first) && best->wrong > 0; i++) {
		struct guess guess = { .convention = *arguments };
		unsigned threads = guess.convention.tile_threads = i ? sizes[i - 1] : declared;

		if (threads > rig->most_threads || (i && kernel->threads))
			continue;
		if (try_guess(rig, &guess, err) < 0)
			return -1;
		*best = guess.wrong < best->wrong / 2 ? guess : *best;
	}
	return 0;
}

/*
 * Other numbers than the count are a stride or a factor, or else an offset. There is no count only
 * if no number acts as one: a wrong test of the count can be hidden by passing zero.
 */
static int try_arguments(struct rig *rig, const struct kernel *kernel, struct guess *best,
			 struct error *err)
{
	const struct convention *open = &kernel->convention;

	if (open->state == CONVENTION_STATED)
		return try_block_sizes(rig, kernel, open, best, err);
	for (size_t i = 0; i <= open->count; i++) {
		const struct argument *count = i < open->count ? &open->arguments[i] : NULL;
		bool others = true;

		if (count && (count->role != ARGUMENT_VALUE || !count->compared || count->floating))
			continue;
		if (!count && !isinf(best->wrong))
			break;
		for (int value = 1; value >= 0 && others; value--) {
			struct convention guess = *open;

			others = false;
			if (count)
				guess.arguments[i].role = ARGUMENT_COUNT;
			for (struct argument *a = guess.arguments;
			     a < guess.arguments + open->count; a++) {
				a->value = a->used && a->role == ARGUMENT_VALUE ? value : 0;
				others |= a->value != 0;
			}
			if (try_block_sizes(rig, kernel, &guess, best, err) < 0)
				return -1;
		}
	}
	return 0;
}

/* A kernel of our own convention may count on a full grid, and may be wrong in any way. */
static int try_ours(struct rig *rig, const struct kernel *kernel, struct guess *best,
		    struct error *err)
{
	struct guess guess = { .convention = kernel->convention };
	struct convention *c = &guess.convention;

	if (best->wrong == 0 || c->state != CONVENTION_OPEN || !kernel_takes_words(kernel, 3) ||
	    c->arguments[0].role != ARGUMENT_DST || c->arguments[1].role != ARGUMENT_SRC)
		return 0;
	c->arguments[2].role = ARGUMENT_COUNT;
	c->element = 1;
	c->loops = true;
	c->tile_threads = kernel->threads ? kernel->threads : MIN(256, rig->most_threads);
	if (score(rig, &guess, rig->bytes / LARGEST_ELEMENT, (uint64_t)rig->gpu->device.sm_count,
		  err) < 0)
		return -1;
	if (guess.wrong == 0 || isinf(best->wrong))
		*best = (struct guess){ *c, fmin(guess.wrong, 1) };
	return 0;
}

/* Whether the search may choose the block size: the tile must follow it. */
static int takes_any_size(struct rig *rig, const struct kernel *kernel, const struct guess *best,
			  bool *any, struct error *err)
{
	static const unsigned sizes[] = { 128, 320, 1024 };
	const struct convention *found = &best->convention;

	*any = kernel->code.reads_block_size && !kernel->threads && !kernel->convention.tile;
	if (launch_takes_any_range(found))
		return 0;
	*any &= !kernel->code.uses_shared && best->wrong == 0;
	for (size_t i = 0; *any && i < ARRAY_SIZE(sizes) && sizes[i] <= rig->most_threads; i++) {
		struct guess other = { .convention = *found };

		other.convention.tile_threads = sizes[i];
		other.convention.tile = 0;
		if (try_guess(rig, &other, err) < 0)
			return -1;
		*any = other.wrong == 0 && (uint64_t)other.convention.tile * found->tile_threads ==
						   (uint64_t)found->tile * sizes[i];
	}
	return 0;
}

int convention_settle(struct gpu *gpu, const struct kernel *named, struct error *err)
{
	if (named->convention.state == CONVENTION_OURS ||
	    named->convention.state == CONVENTION_KNOWN)
		return 0;

	struct kernel *kernel = &gpu->catalogue->kernels[named - gpu->catalogue->kernels];
	scoped(rig_close) struct rig rig = { .gpu = gpu };
	struct guess best = { .wrong = INFINITY };
	struct error failure = { 0 };
	bool any_size;

	if (rig_open(&rig, kernel, err) < 0)
		return -1;
	if (try_arguments(&rig, kernel, &best, &failure) < 0 ||
	    try_ours(&rig, kernel, &best, &failure) < 0 ||
	    takes_any_size(&rig, kernel, &best, &any_size, &failure) < 0)
		return fail_as(err, &failure, "on a scratch buffer: %s", failure.text);
	if (isinf(best.wrong))
		return fail(err, STATUS_ERROR,
			    "it copies nothing in any launch that was tried; --launch states one");
	kernel->convention = best.convention;
	kernel->convention.state = CONVENTION_KNOWN;
	kernel->layout = best.convention.loops ? KERNEL_STRIDE : KERNEL_TILE;
	kernel->threads = any_size ? 0 : best.convention.tile_threads;
	return 0;
}

char *convention_words(const struct kernel *kernel, unsigned threads)
{
	const struct convention *convention = &kernel->convention;
	autofree char *list = NULL;
	char *text = NULL;

	array_each(argument, convention->arguments, convention->count) {
		if (argument->role == ARGUMENT_VALUE)
			text_add(&list, ", ", "%.15g", argument->value);
		else if (argument->role != ARGUMENT_COUNT)
			text_add(&list, ", ", "%s", argument_names[argument->role]);
		else if (convention->element == 1)
			text_add(&list, ", ", "%u-bit count of bytes", 8 * argument->bytes);
		else
			text_add(&list, ", ", "%u-bit count of %u-byte elements",
				 8 * argument->bytes, convention->element);
	}
	if (convention->loops)
		text_add(&text, "", "(%s), as a loop on a grid that fills the GPU", list);
	else
		text_add(
			&text, "", "(%s), with a block of %u threads for each %s", list, threads,
			format_size((uint64_t)convention->tile * threads / convention->tile_threads)
				.text);
	if (convention->shared)
		text_add(&text, " ", "and %s of dynamic shared memory",
			 format_size(convention->shared).text);
	if (convention->shared == USUAL_SHARED_BYTES)
		text_add(&text, " ", "(--launch shared=BYTES gives it less)");
	return text;
}

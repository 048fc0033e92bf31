/* One kernel that copies the whole list. */
#include "base/alloc.h"
#include "measure/method.h"
#include "measure/worklist.h"

#define PIECES_PER_WARP 1

static int prepare(struct flight *flight, struct error *err)
{
	struct worklist *list = xcalloc(1, sizeof(*list));

	flight->state = list;
	if (worklist_open(list, flight->transfer, "list", err) < 0)
		return -1;
	worklist_divide(list, PIECES_PER_WARP);
	return 0;
}

static int submit(struct flight *flight, struct error *err)
{
	struct worklist *list = flight->state;
	struct entry *first = worklist_write(list, flight->transfer);
	void *parameters[] = { WORKLIST_PARAMETERS(list), &first->dst, &first->src };

	return module_launch(list->function, list->ctas, WORKLIST_THREADS, 0, flight->stream,
			     parameters, err);
}

static void release(struct flight *flight)
{
	worklist_close(flight->state);
	free(flight->state);
}

const struct method method_list = {
	.name = "ptx:list",
	.prepare = prepare,
	.submit = submit,
	.release = release,
};

#include "wake.h"

/* Of those found at the start, none is known to be the last, unless alone. */
static void
find_opener(struct gpu *gpu, const struct processes *before, bool is_first)
{
	for (size_t i = 0; i < gpu->holders.count; i++)
		if (is_first
		            ? gpu->holders.count == 1
		            : !processes_find(before, gpu->holders.each[i].pid))
			gpu->opener = gpu->holders.each[i];
}

void
wake_describe(struct wake *wake, struct gpu *gpu,
              const struct wake_facts *facts)
{
	struct processes before = gpu->holders;
	bool is_first = !wake->started_ns;

	if (is_first)
		wake->started_ns = facts->now_ns;
	wake->has_ever_slept |= facts->has_slept;
	gpu->keeper = facts->keeper;
	gpu->can_sleep = wake->has_ever_slept || facts->keeper < BY_DISPLAY;
	if (gpu->can_sleep && gpu->state == STATE_ACTIVE)
		gpu->value[VALUE_AWAKE] =
			(double)((facts->now_ns -
		                  (facts->woke_ns > wake->started_ns
		                           ? facts->woke_ns
		                           : wake->started_ns)) /
		                 SECOND);

	gpu->holders = wake->before;
	gpu->holders.count = 0;
	wake->before = before;
	if (facts->has_slept)
		gpu->opener.pid = 0;
	/* For a card that cannot sleep, they still tell why it is not free. */
	if (facts->clients &&
	    (gpu->can_sleep || (gpu->is.kind == KIND_DGPU &&
	                        gpu->value[VALUE_BUSY] < IDLE_PERCENT)))
		clients_list_holders(facts->clients, facts->node, &gpu->holders,
		                     facts->now_ns);
	if (gpu->can_sleep && gpu->state == STATE_ACTIVE)
		find_opener(gpu, &before, is_first);
}

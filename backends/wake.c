#include "wake.h"

/* At gpubar's start, the last opener is known only if there is one holder. */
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
	bool is_first = !wake->since_ns;

	if (is_first)
		wake->since_ns = facts->now_ns;
	wake->has_ever_slept |= facts->has_slept;
	gpu->keeper = facts->keeper;
	gpu->can_sleep = wake->has_ever_slept || facts->keeper < BY_DISPLAY;
	if (facts->woke_ns > wake->since_ns)
		wake->since_ns = facts->woke_ns;
	if (gpu->can_sleep && facts->is_awake) {
		uint64_t seconds = (facts->now_ns - wake->since_ns) / SECOND;

		gpu->value[VALUE_AWAKE] = (double)seconds;
	}

	gpu->holders = wake->before;
	gpu->holders.count = 0;
	wake->before = before;
	/* A resume takes a while, and an opener that was seen in it is kept. */
	if ((facts->has_slept && wake->was_awake) || gpu->state == STATE_ASLEEP)
		gpu->opener.pid = 0;
	wake->was_awake = facts->is_awake;
	/* An idle card that cannot sleep has its holders listed too. */
	if (facts->clients &&
	    (gpu->can_sleep || (gpu->is.kind == KIND_DGPU &&
	                        gpu->value[VALUE_BUSY] < IDLE_PERCENT)))
		clients_list_holders(facts->clients, facts->node, &gpu->holders,
		                     facts->now_ns);
	if (gpu->can_sleep && gpu->state == STATE_ACTIVE)
		find_opener(gpu, &before, is_first);
}

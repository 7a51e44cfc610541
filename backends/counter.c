#include "counter.h"

double
counter_advance(struct counter *last, struct counter now)
{
	uint64_t elapsed = now.clock - last->clock, work = 0;
	/* A step back is the size of a job; a reset loses most of the total. */
	bool was_reset =
		now.busy < last->busy / 2 && last->busy - now.busy > elapsed;

	if (!last->clock || now.clock <= last->clock || was_reset) {
		*last = now;
		return UNKNOWN;
	}
	if (now.busy > last->busy)
		work = now.busy - last->busy;
	last->busy += work;
	last->clock = now.clock;
	return 100 * (double)work / (double)elapsed;
}

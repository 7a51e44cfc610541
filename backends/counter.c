#include "counter.h"

double
counter_advance(struct counter *last, struct counter now)
{
	uint64_t elapsed = now.clock - last->clock, work = 0;

	if (!last->clock || now.clock <= last->clock) {
		*last = now;
		return UNKNOWN;
	}
	if (now.busy > last->busy)
		work = now.busy - last->busy;
	last->busy += work;
	last->clock = now.clock;
	return 100 * (double)work / (double)elapsed;
}

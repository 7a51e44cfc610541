/* From a running total of work to a load. No I/O. */
#pragma once

#include "util.h"

/* Work done and time gone by, in one unit. */
struct counter {
	uint64_t busy, clock;
};

/*
 * Moves `last` on to `now` and returns the load between them in percent, not
 * clamped. UNKNOWN if `last` was zeroed or no time went by. A total that steps
 * back is held at its highest, since a driver's total always catches up again.
 */
double counter_advance(struct counter *last, struct counter now);

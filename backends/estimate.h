/* Decides a device's load from its readings. It does no I/O and reads no clock.
 */
#pragma once

#include "reading.h"

/* All that is known at a tick. */
struct evidence {
	uint64_t from_ns, to_ns; /* the last tick, and this one */
	double awake_share;      /* of that interval, from 0 to 1 */
	bool was_asleep;         /* throughout it */
	bool may_be_hidden; /* work by processes that gpubar may not inspect */
	const struct reading *primary, *device_wide; /* the last of each */
	/* Reading the primary source is no touch, but reading the other is. */
	bool only_device_wide_rests;
};

struct load {
	double busy;               /* in percent, or UNKNOWN */
	const struct doubt *doubt; /* NULL if the load is exact */
	enum basis {
		FROM_PRIMARY,
		FROM_CARRY,   /* work that an earlier tick had no room for */
		FROM_GUESS,   /* of the device-wide source */
		FROM_MEASURE, /* likewise */
		FROM_SLEEP,
	} basis;
	double at_most; /* UNKNOWN unless an estimate has a ceiling */
};

#define NO_LOAD ((struct load){ UNKNOWN, NULL, FROM_PRIMARY, UNKNOWN })

/* What the decision keeps from tick to tick. It starts zeroed. */
struct history {
	double rate; /* the load while awake, which is assumed to go on in a
	                rest */
	enum basis basis;  /* of that load */
	double carried_ns; /* work that was counted late, and is not yet shown
	                    */
};

struct load estimate(struct history *history, const struct evidence *evidence);

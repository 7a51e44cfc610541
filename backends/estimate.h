/* Decides a device's load from its readings, with no I/O and no clock. */
#pragma once

#include "reading.h"

/* All that is known at a tick. */
struct evidence {
	uint64_t from_ns, to_ns; /* the last tick, and this one */
	double awake_share;      /* of that interval, from 0 to 1 */
	bool was_asleep;         /* throughout it */
	bool may_be_hidden;      /* some processes could not be inspected */
	const struct reading *primary, *device_wide; /* the last of each */
	/* Reading the primary source is no touch, but reading the other is. */
	bool only_device_wide_rests;
};

/* The reading that is not renewed during a rest. */
static inline const struct reading *
resting_reading(const struct evidence *evidence)
{
	return evidence->only_device_wide_rests ? evidence->device_wide
	                                        : evidence->primary;
}

struct load {
	double busy;               /* in percent, or UNKNOWN */
	const struct doubt *doubt; /* NULL if the load is exact */
	enum basis {
		FROM_PRIMARY,
		FROM_CARRY,   /* work that an earlier tick had no room for */
		FROM_GUESS,   /* the device-wide source's estimate */
		FROM_MEASURE, /* the device-wide source's exact load */
		FROM_SLEEP,
	} basis;
	double at_most; /* UNKNOWN unless an estimate has a ceiling */
};

#define NO_LOAD ((struct load){ UNKNOWN, NULL, FROM_PRIMARY, UNKNOWN })

/* What the decision keeps from tick to tick. It starts zeroed. */
struct history {
	double rate; /* the load while awake, assumed to last through a rest */
	enum basis basis;  /* of that load */
	double carried_ns; /* work counted late, and not yet shown */
};

struct load estimate(struct history *history, const struct evidence *evidence);

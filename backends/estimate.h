/* The one decision about a device's load. No I/O and no clock. */
#pragma once

#include "reading.h"

/* All that is known at a tick. */
struct evidence {
	uint64_t from_ns, to_ns; /* the interval */
	double awake_share;      /* of it, from 0 to 1 */
	bool was_asleep;         /* throughout */
	bool may_be_hidden; /* work by processes that gpubar may not inspect */
	/* The last readings of the count, the whole device and xe's PMU. */
	const struct reading *count, *whole, *exact;
	/* The first, if it is left unread during a rest; or else the second. */
	const struct reading *resting;
};

struct load {
	double busy;
	const struct doubt *doubt; /* NULL if the load is exact */
	/* CARRIED is time that an earlier count had too much of. */
	enum basis { COUNTED, GUESSED, CARRIED, MEASURED, ASLEEP } basis;
	double at_most; /* UNKNOWN unless an estimate has a ceiling */
};

#define NO_LOAD ((struct load){ UNKNOWN, NULL, COUNTED, UNKNOWN })

/* What the decision carries from tick to tick. It starts zeroed. */
struct recall {
	double rate; /* the last load that a rest would hide, while awake */
	enum basis basis;  /* of that load */
	double carried_ns; /* work that was booked late, and is not yet shown */
};

struct load estimate(struct recall *recall, const struct evidence *evidence);

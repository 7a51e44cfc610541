/* What one read of a source gave. */
#pragma once

#include "base/snapshot.h"

#define MAX_GTS 4 /* Intel's groups of engines, each of which sleeps alone */
/* Under this load a low clock is no throttling, whatever the flags say. */
#define THROTTLE_PERCENT 10
#define STEADY_NS (10 * SECOND) /* between two reads of a limit or a total */

/* What a look at the whole device says of work that the count has missed. */
enum finding { UNCHECKED, CLEARED, SUSPECTED, CONFIRMED };

struct reading {
	/* The span that it covers, and the share of that spent awake. */
	uint64_t from_ns, to_ns;
	double awake_share;

	double value[VALUE_COUNT];
	size_t engine_count;
	struct engine engines[MAX_ENGINES];
	struct processes processes;
	const struct doubt *doubt; /* why the load may be off, or NULL */
	char note[NOTE_SIZE];
	bool wants_another; /* a read at the next tick would complete it */
	bool is_starting;   /* the read is under way, and may take seconds */
	bool has_fallen;    /* a total is held: see counter_advance */
	uint64_t glance_ns; /* when the source wants its next glance; or 0 */

	/* Of fdinfo. */
	bool partial;      /* some processes could not be inspected */
	bool has_counters; /* it tells of load, now or at the next read */
	double booked;     /* the busiest engine's load, if above 100 too */

	/* Of the whole device. */
	enum finding finding;
	double ceiling; /* the load was no higher; or UNKNOWN */
	double gt_ceilings[MAX_GTS];

	/* What a source knows better than sysfs. reading_clear leaves these. */
	char name[PRODUCT_SIZE];
	dev_t node;
	bool has_display;
};

/* For work that is counted some time after it was done. */
extern const struct doubt late_doubt;

/* Work done and time gone by, in one unit. */
struct counter {
	uint64_t busy, clock;
};

/*
 * Moves `last` on to `now` and returns the load between them in percent, not
 * clamped. UNKNOWN if `last` was zeroed or no time went by. A total that steps
 * back is held at its highest: on i915, a closed context's work leaves the
 * total, and returns.
 */
double counter_advance(struct counter *last, struct counter now);
/* What must be read to give the wanted values. */
uint64_t reading_needs(uint64_t wants);
/* Makes all unknown but the span. */
void reading_clear(struct reading *reading);
/* Also raises the loads of its class, its direction and the device. */
void reading_add_engine(struct reading *reading, struct engine engine);
/* The whole device's ceiling; UNKNOWN unless it is of the count's own span. */
double reading_ceiling(const struct reading *whole,
                       const struct reading *count);

/* What one read of a source gave. */
#pragma once

#include "base/snapshot.h"

/* Under this load a low clock is no throttling, whatever the flags say. */
#define THROTTLE_PERCENT 10
/* The time between two reads of a value that seldom changes, like a limit. */
#define STEADY_NS (10 * SECOND)

/* What a device-wide source says of the primary reading. */
enum finding {
	UNCHECKED, /* no check could be made */
	CLEARED,   /* the primary source has missed no work */
	SUSPECTED, /* it may have missed work, so its load is an estimate */
	GUESSED,   /* it missed work; the device-wide estimate is better */
	MEASURED,  /* the device-wide load is exact */
};

/* NOLINTNEXTLINE(*.Padding): the fields are grouped by who sets them */
struct reading {
	/* The span of the reading, and the share of it spent awake. */
	uint64_t from_ns, to_ns;
	double awake_share;
	bool has_baseline; /* no sleep or stop since the last reading */

	/* What a source knows of the device better than sysfs. */
	char name[PRODUCT_SIZE];
	dev_t node; /* its /dev/nvidiaN */
	bool has_display;

	double value[VALUE_COUNT];
	struct processes processes;
	struct engine engines[MAX_ENGINES];

	/* reading_clear zeroes all from here on. */
	size_t engine_count;
	const struct doubt *doubt; /* why the load may be off, or NULL */
	char note[NOTE_SIZE];      /* why there is no load, or "" */
	bool asks_follow_up; /* a read at the next tick would complete it */
	bool has_fallen;     /* a total went down: see counter_advance */
	/* Until then, a stall repeats the last figures, with this doubt. */
	uint64_t patient_until_ns;
	const struct doubt *patient_doubt;

	/* Only the fdinfo source sets these. */
	bool partial;      /* some processes could not be inspected */
	bool has_counters; /* fdinfo gives a load, now or at the next read */
	double unclamped;  /* the busiest engine's load, not capped at 100 */

	/* Only a device-wide source sets these. */
	enum finding finding;
	double ceiling;       /* the load was no higher; or UNKNOWN */
	uint64_t between_ns;  /* when it wants a read between ticks; or 0 */
	bool began_measuring; /* it opened a PMU, which keeps the GPU awake */
	bool may_be_gpubars;  /* another gpubar's PMU may look like this work */
	const char *cure;     /* replaces the cure of any doubt; or NULL */
};

/* For work that is counted some time after it was done. */
extern const struct doubt late_doubt;

/* A driver's running total of work, and a clock in the same unit. */
struct counter {
	uint64_t busy, clock;
	bool is_set; /* false before the first read, which is only a baseline */
};

/*
 * Moves `last` on to `now`, and returns the load between them in percent, not
 * clamped. It is UNKNOWN if there is no baseline or no time went by. A total
 * that falls is held at its highest: on i915, a closed context's work leaves
 * the total, and returns.
 */
double counter_advance(struct counter *last, struct counter now);
/* Returns the wants, plus the values that are needed to work them out. */
uint64_t reading_needs(uint64_t wants);
/* Makes everything unknown but the span, and what is known of the device. */
void reading_clear(struct reading *reading);
/* Raises the loads of the engine's class and direction to its own. */
void engine_raise(const struct engine *engine, double value[VALUE_COUNT]);
/* Adds the engine, and raises the reading's loads to its own. */
void reading_add_engine(struct reading *reading, struct engine engine);
/* The same for an engine whose load comes from a counter. */
void reading_add_counter(struct reading *reading, struct engine engine,
                         struct counter *last, struct counter now);
/* Adds a momentary load, with a doubt. False unless it is from 0 to 100. */
bool reading_add_moment(struct reading *reading, double percent);
/* The device-wide ceiling; UNKNOWN unless the two readings have one span. */
double reading_ceiling(const struct reading *wide,
                       const struct reading *primary);

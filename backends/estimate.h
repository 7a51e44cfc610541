/*
 * fdinfo is a floor: it misses other users' work, short jobs, and time that is
 * booked late. These rules hold it against what anyone may read of the whole
 * device, and say when a figure is an estimate. No I/O and no clock.
 */
#pragma once

#include "reading.h"

#define FLOOR_NAME "sysfs" /* as a source */

/* What a floor read of the whole device. Each number may be UNKNOWN. */
struct whole {
	const char *engine; /* under which its figure is listed */
	double ceiling;     /* the most that the load is likely to be */
	double estimate;
	double now;    /* the load just now, as a sign of work */
	bool is_bound; /* the ceiling was measured over fdinfo's interval */
	bool is_of_shaders; /* so it says nothing of video or copying */
};

#define NO_WHOLE                                                               \
	((struct whole){ NULL, UNKNOWN, UNKNOWN, UNKNOWN, false, false })

/* Starts zeroed. */
struct estimator {
	unsigned samples_above; /* for which the estimate stood above fdinfo */
	unsigned suspicion;     /* counts down from the last unexplained work */
	double seen_before;
	double carried_ns[MAX_ENGINES];
};

extern const struct doubt resting_doubt;

/* Whether the whole leaves room for a client that has not been seen. */
bool estimate_exceeds(struct whole whole, double busy);
/* Makes a floor's figure the load, in place of fdinfo's. */
void estimate_replace(struct reading *reading, struct engine engine);
/* Marks the reading if need be; true if the whole's figure took its place. */
bool estimate_load(struct estimator *estimator, struct reading *reading,
                   struct whole whole, uint64_t span_ns);

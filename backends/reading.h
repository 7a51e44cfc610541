/* What one read of a source gave. */
#pragma once

#include "estimate.h"

struct reading {
	const struct doubt *doubt; /* why the load may be off, or NULL */
	bool partial;              /* some processes could not be inspected */
	bool has_counters;  /* fdinfo tells of load, now or at the next read */
	bool wants_another; /* a read at the next tick would complete it */
	double booked; /* fdinfo's busiest engine, which may be above 100 */
	struct whole whole;
	double value[VALUE_COUNT];
	size_t engine_count;
	struct engine engines[MAX_ENGINES];
	struct processes processes;
	char note[NOTE_SIZE];
	/* What a source knows better than sysfs. reading_clear leaves these. */
	char name[PRODUCT_SIZE];
	dev_t node;
	bool has_display;
};

/* Under this load a low clock is no throttling, whatever the flags say. */
#define THROTTLE_PERCENT 10
#define STEADY_NS (10 * SECOND) /* between two reads of a limit or a total */

/* What must be read to give the wanted values. */
uint64_t reading_needs(uint64_t wants);
void reading_clear(struct reading *reading);
/* Also raises the loads of its class, its direction and the device. */
void reading_add_engine(struct reading *reading, struct engine engine);

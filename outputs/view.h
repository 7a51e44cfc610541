/* From a snapshot to what is shown: which device, its class, its history. */
#pragma once

#include "style.h"
#include "text.h"

#define MAX_WIDTH 100 /* of a placeholder, so also of a history */
#define NUMBER_COUNT (SHOW_TOP_BUSY + 1)

/* What is remembered of a number that is drawn or coloured. */
struct track {
	float history[MAX_WIDTH]; /* newest last */
	enum level level;
};

/* A device, and what is remembered of it between samples. */
struct shown {
	const struct gpu *gpu;
	const struct style *style;
	struct text *room; /* the view's scratch space */
	unsigned serial;   /* 0 in the stand-in for no device */
	enum level level;
	enum level reached[VALUE_COUNT];
	struct track *tracks[NUMBER_COUNT]; /* NULL where none is kept */
};

/* Set the first two, and zero the rest. */
struct view {
	const struct style *style;
	uint64_t tracked; /* a bit for each number that has a track */
	const struct snapshot *snapshot;
	uint64_t tick_ns;
	size_t count, segment_count;
	struct shown *devices[MAX_DEVICES];
	struct shown *busiest, *lead;        /* either may be the stand-in */
	struct shown *segments[MAX_DEVICES]; /* what the line shows */
	unsigned samples_behind; /* for which the busiest has trailed */
	unsigned pinned;         /* the serial of the device stepped to, or 0 */
	struct shown stand_in;
	struct gpu no_gpu;
	struct text room;
};

void view_update(struct view *view, const struct snapshot *snapshot,
                 uint64_t tick_ns);
/* Goes round the devices, with the busiest as one of the steps. */
void view_step(struct view *view, int steps);
/* NULL rather than one that explains little of the load. */
const struct process *top_process(const struct gpu *gpu);
/* A value or SHOW_TOP_BUSY. `*value` becomes the one whose unit it has. */
double find_number(const struct gpu *gpu, enum value *value);

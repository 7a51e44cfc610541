/* From a snapshot to what is shown: which device, its class, its history. */
#pragma once

#include "style.h"
#include "text.h"

#define MAX_WIDTH 100 /* of a placeholder, so also of a history */
#define NUMBER_COUNT (SHOW_TOP_BUSY + 1)

/* A device, and what is remembered of it between samples. */
struct shown {
	const struct gpu *gpu;
	const struct style *style;
	struct text *scratch; /* the view's scratch space */
	unsigned serial;      /* 0 in the stand-in for no device */
	bool is_pinned;
	enum level level; /* the device's class */
	enum level alarm; /* its class by its own heat, memory or power */
	enum level reached[VALUE_COUNT]; /* each value's part in `level` */
	enum level levels[NUMBER_COUNT]; /* each number's own, for its colour */
	size_t samples;
	float history[MAX_WIDTH][NUMBER_COUNT]; /* a ring of the last samples */
};

/* Set the style, and zero the rest. */
struct view {
	const struct style *style;
	const struct snapshot *snapshot;
	uint64_t tick_ns;
	size_t count, segment_count;
	struct shown *devices[MAX_DEVICES];
	/*
	 * `choice` is the automatic pick; `lead` is the pinned device, or else
	 * `choice`. Either may be the total, or the stand-in for no device.
	 */
	struct shown *choice, *lead;
	struct shown *segments[MAX_DEVICES]; /* what the line shows */
	unsigned samples_behind; /* how long another device has led `choice` */
	struct switches switches;
	struct shown stand_in, total;
	struct gpu no_gpu, sum; /* what `stand_in` and `total` point to */
	struct text scratch;
};

void view_update(struct view *view, const struct snapshot *snapshot,
                 uint64_t tick_ns);
/* Moves the pin by `steps` devices, and sets `lead` and `segments`. */
void view_step(struct view *view, int steps);
/* The busiest process; NULL if it is idle or explains little of the load. */
const struct process *top_process(const struct gpu *gpu);
/*
 * Finds up to `most` of the processes with the most memory, and returns how
 * many. `found` must have room for one more.
 */
size_t find_largest(const struct processes *list, const struct process **found,
                    size_t most);
/* Each name of {holders} in turn, with *at starting as 0; then NULL. */
const char *next_holder(const struct gpu *gpu, size_t *at);
/*
 * The number for a measured value or SHOW_TOP_BUSY. `*value` becomes the row
 * that has its unit: VALUE_FAN_PERCENT, say, for a fan that gives no rpm.
 */
double find_number(const struct gpu *gpu, enum value *value);
/* Where the value of --percentage lies in its range, or UNKNOWN. */
double find_percentage(const struct shown *shown);
/* What find_number gave `age` samples ago, or UNKNOWN. */
double find_earlier(const struct shown *shown, enum value value, size_t age);

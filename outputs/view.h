/* From a snapshot to what is shown: which device, its class, its history. */
#pragma once

#include "style.h"

#define MAX_WIDTH 100 /* of a placeholder, so also of the history */

/* A device, and what is remembered of it between samples. */
struct shown {
	const struct gpu *gpu;
	unsigned serial; /* 0 in the stand-in for no device */
	enum level level;
	enum level reached[LIMIT_COUNT];
	int16_t history[MAX_WIDTH]; /* percent, newest last; -1 if unknown */
};

/* Set the style, and zero the rest. */
struct view {
	const struct style *style;
	const struct snapshot *snapshot;
	uint64_t tick_ns;
	size_t count, segment_count;
	struct shown *devices[MAX_DEVICES];
	struct shown *lead;                  /* the busiest, or the stand-in */
	struct shown *segments[MAX_DEVICES]; /* what the line shows */
	unsigned samples_behind; /* for which the lead has trailed */
	struct shown stand_in;
	struct gpu no_gpu;
};

void view_update(struct view *view, const struct snapshot *snapshot,
                 uint64_t tick_ns);

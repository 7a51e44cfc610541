/* Finds work that fdinfo misses, from amdgpu's firmware load. No I/O. */
#pragma once

#include "backends/reading.h"

#define GAP_TICKS 4 /* of history, over which a gap must last */

/* One tick's figures for the shaders, or for the video engines. */
struct gap_sample {
	double measure; /* the firmware's load, or UNKNOWN */
	bool is_mean;   /* of several reads, and not a single one */
	double visible; /* the load that fdinfo shows, or UNKNOWN */
	uint64_t now_ns;
	bool has_no_client; /* no client has ever been seen to work */
};

/* Recent firmware loads and their gaps, newest first. Starts zeroed. */
struct gap {
	double measures[GAP_TICKS], gaps[GAP_TICKS];
	double lately; /* the peak of the visible load, which decays */
	uint64_t now_ns;
	bool has_lasted; /* the last gap had lasted, so it was GUESSED */
	unsigned ticks_to_measure; /* above 0 while several reads are wanted */
};

/* Adds a tick's sample, and returns the finding. GUESSED also sets `*load`. */
enum finding gap_weigh(struct gap *gap, struct gap_sample sample, double *load);
/* Whether the last gap was wide enough to be worth another read. */
bool gap_is_open(const struct gap *gap);

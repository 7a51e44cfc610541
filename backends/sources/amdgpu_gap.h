/* Holds a figure of amdgpu's firmware against the visible. No I/O. */
#pragma once

#include "backends/reading.h"

#define GAP_TICKS 4

/* One tick's figures for the shaders, or for the video engines. */
struct gap_sample {
	double measure;
	bool is_mean; /* of several reads, and not a single one */
	double visible;
	uint64_t now_ns;
	bool has_no_client; /* that has ever been seen to work */
};

/* Zeroed has seen nothing yet. The newest figures come first. */
struct gap {
	double measures[GAP_TICKS], gaps[GAP_TICKS];
	double lately; /* the visible, and what is left of earlier ones */
	uint64_t now_ns;
	bool has_lasted;           /* the last sample confirmed hidden work
	                            */
	unsigned ticks_to_measure; /* above 0 while several reads are wanted */
};

/* With GUESSED, `*load` is the load. */
enum finding gap_weigh(struct gap *gap, struct gap_sample sample, double *load);
/* Whether the last sample was above the visible by enough to look again. */
bool gap_is_open(const struct gap *gap);

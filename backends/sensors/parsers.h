/* Parsers of the sensor files that hold more than one number. No I/O. */
#pragma once

#include "base/snapshot.h"

/* What a parser returns for a file that will never hold its value. */
#define ABSENT ((double)-INFINITY)

/* gpu_metrics' counters of time spent throttled, as they were last read. */
struct throttle_times {
	bool is_set;
	uint32_t each[8];
};

/* A file as it was read, and what some parsers need to know of its device. */
struct contents {
	const char *bytes; /* with a NUL after them */
	ssize_t length;    /* negative if the read failed */
	const char *id;
	double hot_celsius; /* the limit of the hottest spot */
	struct throttle_times *times;
};

/* These read amdgpu's gpu_metrics. The first gives a set of enum throttle. */
double metrics_throttle(const struct contents *file);
/* In mW, of an APU's GPU alone. */
double metrics_gpu_power(const struct contents *file);
/* In percent, of the busiest column of the NPU beside an APU's GPU. */
double metrics_npu_load(const struct contents *file);
/* In percent, of the video engines. */
double metrics_video_load(const struct contents *file);

/* These read amdgpu's list of a clock's levels, in MHz. */
double levels_highest(const struct contents *file);
double levels_current(const struct contents *file);
/* Whether a clock that has several levels is at the lowest. */
bool levels_at_lowest(const char *text);

/* In bytes: the device's video memory, in one of the dmem cgroup's lists. */
double dmem_vram(const struct contents *file);

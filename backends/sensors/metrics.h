/* Parsers of the sensor files that are more than a number. */
#pragma once

#include "base/snapshot.h"

/* What a parser returns for a file that will never hold its value. */
#define ABSENT ((double)-INFINITY)

/* What a parser is told of the device, and keeps from one read to the next. */
struct memo {
	const char *id;
	double hot_celsius; /* the limit of the hottest spot */
	bool is_set;
	uint32_t counts[8];
};

/* A set of enum throttle. */
double metrics_throttle(const char *bytes, size_t length, struct memo *memo);
/* In mW, of an APU's GPU alone. */
double metrics_gpu_power(const char *bytes, size_t length, struct memo *memo);
/* In percent, of the busiest column of the NPU beside an APU's GPU. */
double metrics_npu_load(const char *bytes, size_t length);
/* In percent, of the video engines. */
double metrics_video_load(const char *bytes, size_t length);
/* In MHz. */
double levels_highest(const char *text, size_t length, struct memo *memo);
double levels_current(const char *text, size_t length, struct memo *memo);
/* Whether a clock that has several levels is at the lowest. */
bool levels_at_lowest(const char *text);
/* In bytes: the device's video memory, in one of the dmem cgroup's lists. */
double dmem_vram(const char *text, size_t length, struct memo *memo);

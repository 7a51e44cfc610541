/* Intel's NPU, whose driver keeps one running total of its busy time. */
#include "backends/source.h"
#include "backends/system/fs.h"

#define FILE_NAME "npu_busy_time_us"

struct state {
	struct counter counter;
};

static bool
read_load(struct state *state, const struct context *ctx,
          struct reading *reading)
{
	double busy_us = fs_number(ctx->dev->dir, FILE_NAME);

	if (busy_us >= 0)
		reading_add_counter(
			reading,
			(struct engine){ "npu", .class = VALUE_COMPUTE },
			&state->counter,
			(struct counter){ (uint64_t)busy_us * 1000,
		                          clock_ns(CLOCK_MONOTONIC), true });
	return reading->engine_count;
}

const struct source ivpu_busy_time = {
	.name = "sysfs",
	.about = "the driver's total of busy time, with all users' work",
	.file = FILE_NAME,
	.size = sizeof(struct state),
	.read = read_load,
};

/* A group of a GPU's perf counters, and why it may not be opened. */
#pragma once

#include "backends/devices/device.h"

#define MAX_COUNTERS ((size_t)2 * MAX_ENGINES)

struct perf {
	unsigned type;
	int cpu;
	size_t count;
	int fds[MAX_COUNTERS];
	struct {
		uint64_t count, enabled_ns, value[MAX_COUNTERS];
	} group; /* as it was last read */
};

/* Finds the PMU and its folder. False, with a verdict, if no open can work. */
bool perf_start(struct perf *perf, const struct devices *devices,
                const struct device *dev, char dir[PATH_SIZE],
                struct verdict *verdict);
/* These two return 0 or an errno. */
int perf_add(struct perf *perf, uint64_t config);
int perf_read(struct perf *perf);
void perf_close(struct perf *perf);
/* Gives the verdict on an open that failed, with the commands that mend it. */
void perf_explain(struct verdict *verdict, int error);

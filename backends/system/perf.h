/* A group of a GPU's perf counters, and why it may not be opened. */
#pragma once

#include "backends/devices/device.h"

#define PMUS "/sys/bus/event_source/devices"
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

/* Finds the folder of the PMU named for `dev`. False if it lacks `file`. */
bool perf_find(const struct device *dev, const char *file, char dir[PATH_SIZE]);
/*
 * Prepares to open counters on the PMU whose folder is `dir`, or NULL if there
 * is none. False, with a verdict, if no open can work.
 */
bool perf_start(struct perf *perf, const char *dir, struct verdict *verdict);
/* These three return 0 or an errno. The first takes an event by its name. */
int perf_add_event(struct perf *perf, const char *dir, const char *event);
int perf_add(struct perf *perf, uint64_t config);
int perf_read(struct perf *perf);
void perf_close(struct perf *perf) OPTIONAL;
/* Gives the verdict on an open that failed, with the commands that mend it. */
void perf_explain(struct verdict *verdict, int error);
/*
 * The joules that an integrated Intel GPU has drawn. The event
 * is the processor's, so this wakes nothing. UNKNOWN comes with a verdict.
 */
double perf_read_energy(struct perf *perf, struct verdict *verdict) OPTIONAL;

/* What is known of each driver, and of the names that drivers use. */
#pragma once

#include "base/snapshot.h"

enum source_id {
	NO_SOURCE,
	PMU,
	FDINFO,
	BUSY_TIME,
	QUEUE_STATS,
	BUSY_PERCENT,
	MALI_LOAD,
	JETSON_LOAD,
	NVML,
	/* These read the whole device, to hold fdinfo's count against. */
	RESIDENCY,
	BUSY_MEANS,
	NPU_FIRMWARE,
	DEVFREQ_MOMENTS,
	/* This measures what fdinfo misses, but keeps the device awake. */
	XE_TICKS,
	SOURCE_COUNT
};

enum trait {
	NOT_A_GPU = 1 << 0,
	FDINFO_WAKES = 1 << 1,
	HIDES_IDLE_ENGINES = 1 << 2,
	UP_WHILE_CONNECTED = 1 << 3, /* to a display, lit or not */
	ADDS_UP_RINGS = 1 << 4,      /* so an engine may truly pass 100% */
	WORKS_ON_PM_ERROR = 1 << 5,
	IS_NPU = 1 << 6,          /* though it has a render node */
	IS_INTEL_GPU = 1 << 7,    /* which tells more with CAP_PERFMON */
	SLEEPS_BY_DELAY = 1 << 8, /* or, with no delay set, never */
	TOTAL_WRAPS = 1 << 9,     /* a client's starts again from 0 */
};

struct driver {
	const char *pattern; /* of its name in sysfs */
	const char *vendor;
	enum source_id sources[MAX_SOURCES]; /* best first */
	enum source_id whole;
	uint64_t classes; /* of the engines that its fdinfo surely counts */
	unsigned traits;
	enum source_id exact;
	const char *name;         /* if sysfs gives another */
	const char *render_label; /* if that class does more than render */
	double noise; /* under this, its momentary figure is no sign of work */
	const char *profiling_on; /* what switches its statistics on */
	const char *gpu_dir;      /* where the node is a display controller's */
	const char *igpu_file;    /* what only its integrated GPUs have */
	/* From version 4 on, one queue encodes and decodes. */
	const char *codec_version;
};

/* Never NULL: the last row takes any name. */
const struct driver *driver_find(const char *name);
/* Names an engine and gives it its class; false if it is no GPU work. */
bool engine_init(struct engine *engine, const char *name, size_t length,
                 enum kind kind);
bool region_counts(const char *name, size_t length, enum kind kind);

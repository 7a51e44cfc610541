/* The table of drivers: each one's sources of load, and its quirks. */
#pragma once

#include "backends/source.h"

/* These are defined in sources/. One that is not built has the address NULL. */
extern const struct source OPTIONAL amdgpu_firmware,
	OPTIONAL amdgpu_firmware_alone, OPTIONAL amdxdna_firmware,
	OPTIONAL drm_fdinfo, OPTIONAL i915_pmu, OPTIONAL intel_residency,
	OPTIONAL ivpu_busy_time, OPTIONAL jetson_devfreq, OPTIONAL mali_devfreq,
	OPTIONAL mali_devfreq_alone, OPTIONAL nvidia_nvml, OPTIONAL v3d_queues,
	OPTIONAL xe_pmu;

#define MAX_SOURCE_NAMES 8

/* Never NULL: the last row takes any name. */
const struct driver *driver_find(const char *name);
/* Gives the names that -b takes, then NULL. */
void drivers_source_names(const char *names[MAX_SOURCE_NAMES]);

/* Who uses an NVIDIA GPU. Each list takes a lock that games need. */
#pragma once

#include "backends/proc/scan.h"
#include "backends/reading.h"
#include "nvml_calls.h"

/* Starts zeroed. */
struct nvml_processes {
	struct reading list; /* only its processes are used */
	bool has_compute;
	bool is_empty; /* surely: both lists were read */
	uint64_t newest_us;
};

/* The compute list is always read, the others as asked. */
void nvml_processes_read(struct nvml_processes *processes, struct nvml *nvml,
                         struct scan *scan, bool with_graphics);
/* Gives the last lists, with no process busier than the device is now. */
void nvml_processes_report(const struct nvml_processes *processes,
                           struct reading *reading);

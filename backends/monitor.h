/* One device's part of the snapshot, which changes only at a tick. */
#pragma once

#include "meter.h"

struct monitor {
	struct meter meter;
	struct gpu gpu;
	size_t process_room;
};

/* The device must last until the monitor is destroyed, but not during that. */
struct monitor *monitor_create(const struct device *dev,
                               const struct devices *devices,
                               struct scan *scan);
void monitor_destroy(struct monitor *monitor);
const struct gpu *monitor_sample(struct monitor *monitor, uint64_t now_ns);

/* One device: its source, clients, sensors and rest, and its snapshot. */
#pragma once

#include "proc/scan.h"

struct monitor;

/* What it is given must outlive it; the device only until it is destroyed. */
struct monitor *monitor_create(const struct device *dev,
                               const struct devices *devices,
                               struct scan *scan);
void monitor_destroy(struct monitor *monitor);
/* The next sample is a baseline. */
void monitor_restart(struct monitor *monitor);
/* The first half of a tick, which all monitors finish before any goes on. */
void monitor_prepare(struct monitor *monitor);
/* The second half. What it returns changes only at the next tick. */
const struct gpu *monitor_sample(struct monitor *monitor, uint64_t now_ns);
/* The last moment up to the tick at which a rest ends, or NEVER. */
uint64_t monitor_due(const struct monitor *monitor, uint64_t now_ns,
                     uint64_t tick_ns);
/* Reads the hardware between two ticks. */
void monitor_end_rest(struct monitor *monitor, uint64_t now_ns);

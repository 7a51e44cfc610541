/* Reads one device at each tick, and fills in its part of the snapshot. */
#pragma once

#include "backends/proc/scan.h"

/* The scan, and the request and the devices in it, must outlive the monitor. */
struct monitor *monitor_create(struct scan *scan, const struct device *dev,
                               uint64_t now_ns);
/* Does not use the device, which may have been freed. */
void monitor_destroy(struct monitor *monitor);
/* Discards the baselines, after gpubar was stopped or the system slept. */
void monitor_restart(struct monitor *monitor, uint64_t now_ns);
/* Reads the device. The result is valid until the next tick. */
const struct gpu *monitor_tick(struct monitor *monitor, struct uses uses,
                               uint64_t now_ns);
/* Takes the place of a tick, while a call into the driver is blocked. */
const struct gpu *monitor_give_up(struct monitor *monitor, uint64_t now_ns);
/* Closes what would keep the device awake. */
void monitor_let_go(struct monitor *monitor);
/* Whether a single run lacks a value only for want of a second read. */
bool monitor_needs_another(const struct monitor *monitor);
/* When the device is to be read before the tick at `tick_ns`; or NEVER. */
uint64_t monitor_due(const struct monitor *monitor, uint64_t tick_ns);
/* Makes the read that monitor_due has asked for. */
void monitor_between_ticks(struct monitor *monitor, uint64_t tick_ns,
                           uint64_t now_ns);

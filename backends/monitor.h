/* One device, from its sources to its part of the snapshot. */
#pragma once

#include "proc/clients.h"

/* What all monitors share. It must outlive them. */
struct machine {
	const struct request *request;
	struct devices devices;
	struct watch watch;
	struct census *census;
};

struct monitor *monitor_create(struct machine *machine,
                               const struct device *dev, uint64_t now_ns);
/* Does not use the device, which may have been freed. */
void monitor_destroy(struct monitor *monitor);
/* After a stop or system sleep, no earlier read is a baseline. */
void monitor_restart(struct monitor *monitor, uint64_t now_ns);
/* Valid until the next tick. */
const struct gpu *monitor_tick(struct monitor *monitor, struct uses uses,
                               uint64_t now_ns);
/* In place of a tick: all is unknown, for that reason. */
const struct gpu *monitor_give_up(struct monitor *monitor, const char *reason);
/* Whether it has counters that keep the device awake; and to close them. */
bool monitor_may_hold_awake(const struct monitor *monitor);
void monitor_let_go(struct monitor *monitor);
/* Whether a single run lacks a value only for want of a second read. */
bool monitor_needs_another(const struct monitor *monitor);
/* The last moment up to the tick at which it must wake, or NEVER. */
uint64_t monitor_due(const struct monitor *monitor, uint64_t now_ns,
                     uint64_t tick_ns);
/* Reads the hardware between two ticks. */
void monitor_end_rest(struct monitor *monitor, uint64_t now_ns);

/*
 * Events on /dev: nodes that come and go, and opens. They are read at ticks
 * and never waited for, so no storm of them can make gpubar spin.
 */
#pragma once

#include "device.h"

enum { NODES_CHANGED = 1 << 0, EVENTS_LOST = 1 << 1 };

/* What happened to a device's nodes. */
struct uses {
	unsigned opens, closes;
	unsigned held; /* opens, less the closes that came after them */
};

void uses_add(struct uses *sum, struct uses more);

/* Starts zeroed. */
struct watch {
	int inotify, dev_watch;
	bool counts_opens, incomplete; /* incomplete: adding a watch failed */
	size_t nvidia_count;
	int nvidia_watches[MAX_DEVICES];
};

/*
 * Reads the events since the last call into each device's `uses`, and returns
 * NODES_CHANGED and EVENTS_LOST. Any /dev/nvidiaN counts for every NVIDIA GPU.
 */
unsigned watch_read(struct watch *watch, const struct devices *devices,
                    struct uses uses[MAX_DEVICES]);
void watch_count_opens(struct watch *watch);

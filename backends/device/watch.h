/*
 * Events on /dev: nodes that come and go, and opens. They are read at ticks
 * and never waited for, so no storm of them can make gpubar spin.
 */
#pragma once

#include "list.h"

/* What happened to a device's nodes. */
struct uses {
	unsigned opens, closes;
	unsigned held; /* opens, less the closes that came after them */
};

/* Zeroed watches nothing yet. */
struct watch {
	int inotify, dev_watch;
	bool counts_opens, incomplete;
	size_t used_count, nvidia_count;
	int nvidia_watches[MAX_DEVICES];
	struct {
		unsigned serial;
		struct uses uses;
	} used[MAX_DEVICES];
};

/* Reads the events since the last call: NODES_CHANGED and EVENTS_LOST. */
unsigned watch_read(struct watch *watch, const struct devices *devices);
void watch_count_opens(struct watch *watch);
/* Among those events. Any /dev/nvidiaN counts for every NVIDIA GPU. */
struct uses watch_uses(const struct watch *watch, const struct device *dev);

/*
 * Events on /dev: nodes that come and go, and opens. They are read at ticks
 * and never waited for, so no storm of them can make gpubar spin.
 */
#pragma once

#include "list.h"

/* Zeroed watches nothing yet. */
struct watch {
	int inotify, dev_watch;
	bool counts_opens, incomplete;
	size_t used_count;
	struct {
		unsigned serial, opens;
	} used[MAX_DEVICES];
};

/* Reads the events since the last call: NODES_CHANGED and EVENTS_LOST. */
unsigned watch_read(struct watch *watch, const struct devices *devices);
void watch_count_opens(struct watch *watch);
/* The opens of the device's nodes among those events, less the closes. */
unsigned watch_opens(const struct watch *watch, const struct device *dev);

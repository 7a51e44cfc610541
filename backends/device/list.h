/* Which GPUs and NPUs exist, as they come and go. No node is ever opened. */
#pragma once

#include "identify.h"

enum { NODES_CHANGED = 1 << 0, EVENTS_LOST = 1 << 1 };

/* Zeroed is empty. */
struct device_list {
	struct devices devices;
	struct retry listing;
	uint64_t check_ns, wants;
	unsigned last_serial;
	int error; /* errno, if /dev/dri cannot be listed */
	bool too_many;
};

/*
 * Follows hot-plug, and frees the devices that have left. True if the devices,
 * or the note on them, may differ.
 */
bool list_update(struct device_list *list, const struct request *request,
                 unsigned events, uint64_t now_ns);
/* Why a device is missing; "" if none is. */
void list_explain(const struct device_list *list, const struct request *request,
                  char *note, size_t size);

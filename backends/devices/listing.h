/* Which devices exist as they come and go. No node is opened, so none wakes. */
#pragma once

#include "watch.h"

/*
 * Follows hot-plug by the events of watch_read, and frees the devices that have
 * left. True if the devices, or the note on them, may differ.
 */
bool devices_update(struct devices *devices, const struct request *request,
                    unsigned events, uint64_t now_ns);
/* Sets the note on why a device is missing; "" if none is. */
void devices_explain(const struct devices *devices,
                     const struct request *request, struct snapshot *snapshot);

/* What the names mean that drivers give their engines and memory regions. */
#pragma once

#include "base/snapshot.h"

/* Names an engine and gives it its class. False if it does no GPU work. */
bool engine_init(struct engine *engine, const char *name, size_t length,
                 enum kind kind);
/* Whether the region's bytes belong in the memory of that kind of device. */
bool region_counts(const char *name, size_t length, enum kind kind);

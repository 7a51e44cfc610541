/* From the readings and the decision to a device's part of the snapshot. */
#pragma once

#include "reading.h"

/* Gives the count's values, engines and processes, fitted to the load. */
void publish_load(struct gpu *gpu, const struct reading *count,
                  const struct reading *whole, struct load load);
/* Adds the processes that a source for the whole device has listed. */
void publish_others(struct gpu *gpu, const struct processes *others,
                    struct load load);
/* Derives the values that follow from others, once the sensors' are there. */
void publish_derived(struct gpu *gpu);

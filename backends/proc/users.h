/* Who has a device open. `node`, unless 0, is its /dev/nvidiaN. */
#pragma once

#include "scan.h"

void users_name(struct scan *scan, const struct device *dev, dev_t node,
                char names[NOTE_SIZE], uint64_t now_ns);
/* Whether there is any, other than a copy of gpubar. */
bool users_exist(struct scan *scan, const struct device *dev, dev_t node,
                 uint64_t now_ns);

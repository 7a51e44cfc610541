/* Several devices as one, for --total. */
#pragma once

#include "base/snapshot.h"

#define TOTAL_SERIAL UINT32_MAX /* tells the total from any device */

/* Sums two members or more. Zero `total` at first, and reuse it after that. */
void total_of(struct gpu *total, const struct gpu *const *members,
              size_t count);

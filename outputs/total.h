/* Several devices as one, for --total. */
#pragma once

#include "base/snapshot.h"

#define TOTAL_SERIAL UINT32_MAX

/* `total` starts zeroed, and is used again. There are two members or more. */
void total_of(struct gpu *total, const struct gpu *const *members,
              size_t count);

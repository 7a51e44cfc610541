/* Where a number lies in its range, and at which level. */
#pragma once

#include "style.h"

/* What must be read besides a value, for its range and its levels. */
uint64_t scale_wants(enum value value);
/* From 0 to 100; UNKNOWN if the number or its range is. */
double scale_percent(const struct gpu *gpu, enum value value, double number);
/* LEVEL_NORMAL or above. Falling from the level `before` has hysteresis. */
enum level scale_level(struct limits limits, double number, enum level before);
/* The level that colours one value: by -w and -c, or else by its defaults. */
enum level scale_own_level(const struct style *style, const struct gpu *gpu,
                           enum value value, double number, enum level before);

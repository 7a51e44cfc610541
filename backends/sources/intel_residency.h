/* What xe_pmu.c takes from the source that it builds on. */
#pragma once

#include "backends/source.h"

#define MAX_GTS 4 /* groups of engines, each of which sleeps alone */

extern const struct source intel_residency;

/* A bit for each GT that was awake that much of the time, or is not known. */
unsigned intel_gts_awake(const struct state *state, double percent);

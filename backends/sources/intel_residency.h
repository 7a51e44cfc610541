/* What xe_pmu.c takes from the source that it builds on. */
#pragma once

#include "backends/source.h"

#define MAX_GTS 4 /* groups of engines, each of which sleeps alone */

extern const struct source intel_residency;

/* A bit for each GT whose time awake is at least `percent`, or is unknown. */
unsigned intel_gts_awake(const struct state *state, double percent);

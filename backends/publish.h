/* Writes a device's readings and load into the snapshot. It does no I/O. */
#pragma once

#include "choice.h"
#include "estimate.h"

/*
 * Writes the sources' values, and the engines and processes, which are made to
 * agree with the load. `obstacle` says why there is no load, or is NULL.
 */
void publish_load(struct gpu *gpu, const struct choice *choice,
                  const struct context *ctx, struct load load,
                  const char *obstacle);
/* Makes everything unknown, for that reason. */
void publish_nothing(struct gpu *gpu, const char *reason);

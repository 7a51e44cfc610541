/* The backends, as the main loop sees them. Times are CLOCK_MONOTONIC. */
#pragma once

#include "base/snapshot.h"

struct sampler;

/* The request must outlive it. It lasts until the program ends. */
struct sampler *sampler_create(const struct request *request);
/* Takes a fresh baseline: at the start, and after a stop or system sleep. */
void sampler_restart(struct sampler *sampler, uint64_t now_ns);
/* Never fails: what went wrong is in the notes. Valid until the next tick. */
const struct snapshot *sampler_tick(struct sampler *sampler, uint64_t now_ns);

/* Closes what keeps devices awake, before gpubar pauses. Accepts NULL. */
void sampler_let_go(struct sampler *sampler);

/* When a device is next to be read: at the tick, or before it. */
uint64_t sampler_due(const struct sampler *sampler, uint64_t tick_ns);
/* Makes the reads that are due before that tick. */
void sampler_between_ticks(struct sampler *sampler, uint64_t tick_ns,
                           uint64_t now_ns);

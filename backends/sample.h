/* The backends, as the main loop sees them. Times are CLOCK_MONOTONIC. */
#pragma once

#include "snapshot.h"

struct sampler;

/* The request must outlive it. It lasts until the program ends. */
struct sampler *sampler_create(const struct request *request);
/* Takes a fresh baseline: at the start, and after a stop or system sleep. */
void sampler_restart(struct sampler *sampler, uint64_t now_ns);
/* Never fails: what went wrong is in the notes. Valid until the next tick. */
const struct snapshot *sampler_tick(struct sampler *sampler, uint64_t now_ns);

/* Closes what would keep a device awake while gpubar is stopped. */
void sampler_let_go(struct sampler *sampler);

/* When a resting device is to be read before the tick; else the tick. */
uint64_t sampler_due(const struct sampler *sampler, uint64_t now_ns,
                     uint64_t tick_ns);
/* Makes the reads that sampler_due gave `due_ns` for. */
void sampler_end_rests(struct sampler *sampler, uint64_t due_ns,
                       uint64_t now_ns);

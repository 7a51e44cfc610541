/* The backends, as the main loop sees them. Times are CLOCK_MONOTONIC. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include "gpubar.h"

/* The request must outlive the backends. */
void sample_init(const struct request *wanted);
/* Takes a fresh baseline: at the start, and after a stop or system sleep. */
void sample_restart(uint64_t now_ns);
/* Never fails: what went wrong is in the notes. Valid until the next call. */
const struct snapshot *sample_take(uint64_t now_ns);

/* When a resting device is to be read before the tick; else the tick. */
uint64_t sample_due(uint64_t now_ns, uint64_t tick_ns);
/* Makes the reads that sample_due gave `due_ns` for. */
void sample_rested(uint64_t due_ns, uint64_t now_ns);

#endif

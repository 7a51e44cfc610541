/* From the readings and the decision to a device's part of the snapshot. */
#pragma once

#include "choice.h"
#include "estimate.h"

/* Since when a device is awake, and for whom. Zeroed has seen nothing yet. */
struct wake {
	uint64_t since_ns;    /* the last wake, or else gpubar's start */
	uint64_t displays_ns; /* when the connectors were last read */
	bool has_ever_slept, was_awake;
	struct processes before; /* the holders at the last tick */
};

/* Gives the values, engines and processes, fitted to the load. */
void publish_load(struct gpu *gpu, const struct choice *choice,
                  struct load load, uint64_t now_ns);
/* Derives the values that follow from others, once the sensors' are there. */
void publish_derived(struct gpu *gpu);
/* Names the device and the source, and says why a load is missing or rough. */
void publish_words(struct gpu *gpu, const struct choice *choice,
                   const struct probe *probe, struct load load,
                   const char *obstacle);
/*
 * Sets the time awake, the holders, the opener and the display. `woke_ns` is 0
 * if the device never slept, and `has_slept` is since the last tick.
 */
void publish_wake(struct wake *wake, struct gpu *gpu, const struct probe *probe,
                  uint64_t woke_ns, bool has_slept);
/* Makes all unknown, for that reason. */
void publish_nothing(struct gpu *gpu, const char *reason);

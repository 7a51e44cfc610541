/* For how long a device has been awake, and for which programs. */
#pragma once

#include "backends/power/rest.h"
#include "source.h"

/* Starts zeroed. */
struct wake {
	double seconds; /* awake; UNKNOWN unless it is awake, and can sleep */
	/* The other fields are private to wake.c. */
	uint64_t first_ns, last_ns; /* of the calls to wake_read */
	uint64_t displays_ns;       /* when the connectors were last read */
	bool was_awake;
	/* In order of pid, at this tick and at the last. */
	struct processes holders, before;
};

/*
 * Sets the gpu's `can_sleep`, `holders`, `opener` and `has_display`, from its
 * `state` and `keeper`, and from its load.
 */
void wake_read(struct wake *wake, struct gpu *gpu, const struct context *ctx,
               const struct rest *rest, double load);

/* What a source of load is, and what it is given. */
#pragma once

#include "backends/proc/clients.h"

struct probe {
	const struct request *request;
	const struct device *dev;
	const struct devices *devices;
	struct watch *watch;
	struct clients *clients;
	const struct reading *count; /* the last of the source of load */
	uint64_t now_ns; /* of the tick, or of the end of the rest */
	/* When this source was last read; 0 if the device has slept since. */
	uint64_t since_ns;
	struct uses uses; /* since the last wake-up */
	bool is_awake, can_suspend;
};

/* What a source can tell without touching hardware. */
struct hints {
	bool touches;       /* a read would restart the autosuspend timer */
	bool was_opened;    /* by another program */
	bool is_needless;   /* a read would add nothing to the count */
	enum keeper keeper; /* with one, resting would save nothing */
	double activity;    /* above 0 if it is in use just now; or UNKNOWN */
};

enum source_flag {
	READ_TOUCHES = 1 << 0,
	IS_MOMENTARY = 1 << 1,    /* one read is enough for a load */
	LISTS_PROCESSES = 1 << 2, /* so the clients need not be read for them */
	IS_FLOOR = 1 << 3,        /* its count may miss work */
};

/*
 * `state` is `size` zeroed bytes for each device. A failure is false with a
 * reason: in the verdict from init, and in the reading's note from read. None
 * of the functions prints, and all but read may be NULL.
 */
struct source {
	const char *name;  /* as -b takes it */
	const char *about; /* for --list */
	const char *file;  /* that the device must have, or NULL */
	unsigned flags;
	size_t size;
	/* The verdict lasts as long as the state, so a read may add to it. */
	bool (*init)(void *state, const struct probe *probe,
	             struct verdict *verdict);
	/* Amends the hints, which start as the flags and the uses have them. */
	void (*hint)(void *state, const struct probe *probe,
	             struct hints *hints);
	/*
	 * Adds engines. A source for the whole device fills in `whole`, and
	 * adds the one engine that its guess is shown as.
	 */
	bool (*read)(void *state, const struct probe *probe,
	             struct reading *reading);
	/* Lets go of the device, for a rest. */
	void (*release)(void *state, const struct probe *probe);
	void (*finish)(void *state); /* safe after a failed init */
};

/* Whether CAP_PERFMON can be of use for any device that is selected. */
bool pmu_may_be_used(const struct devices *devices) OPTIONAL;

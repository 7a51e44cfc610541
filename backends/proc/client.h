/* One client's loads and memory, from one fdinfo to the next. No I/O. */
#pragma once

#include "backends/devices/device.h"
#include "fdinfo.h"

/* A job may be counted ahead of its end, so this much more still fits. */
#define FIT 1.1

/* What the clients of one device have in common. */
struct common {
	const struct device *dev;
	size_t engine_count;
	struct engine engines[FDINFO_ENGINES];
	double capacity[FDINFO_ENGINES]; /* engines that work side by side */
	double ticks_per_ns; /* of the clock in the counters; 0 until learnt */
	uint64_t slept_ns;   /* when the device was last found to have slept */
	uint64_t opened_ns;  /* new clients were opened since then; or 0 */
	bool has_too_many;   /* an engine was left out */
};

/* One open of a device's node. Zeroed has not been read yet. */
struct client {
	uint64_t read_ns, worked_ns;
	bool is_active; /* it has buffers that the device is using */
	bool has_counters, had_no_statistics;
	bool has_fallen, has_wrapped; /* a total is held; it started anew */
	bool is_uncounted; /* it has a history of work, and no load for it */
	double busiest;    /* of its loads; UNKNOWN until it has one */
	double memory[MEMORY_COUNT];
	/* In the order of the engines. A load of 200 keeps two of them full. */
	struct counter counters[FDINFO_ENGINES];
	double load[FDINFO_ENGINES];
};

/* Takes a new fdinfo. Any work in it was done after `idle_until_ns`. */
void client_advance(struct client *client, struct common *common,
                    const struct fdinfo *info, uint64_t idle_until_ns,
                    uint64_t read_ns);

/* One client's loads and memory, from one fdinfo to the next. No I/O. */
#pragma once

#include "backends/devices/device.h"
#include "fdinfo.h"

/* A job may be counted ahead of its end, so a load up to 110% is plausible. */
#define FIT 1.1

/* What the clients of one device have in common. */
struct common {
	const struct device *dev;
	size_t engine_count;
	struct engine engines[FDINFO_ENGINES];
	/* How many engines of the hardware each of those entries sums. */
	double capacity[FDINFO_ENGINES];
	double ticks_per_ns; /* the counters' clock rate; 0 until learnt */
	uint64_t slept_ns;   /* when the device was last found to have slept */
	uint64_t opened_ns;  /* new clients opened after this; 0 if none */
	bool has_too_many;   /* an engine was left out */
};

/* One open of a device's node. Starts zeroed. */
struct client {
	uint64_t read_ns, worked_ns; /* its last read; the last with work */
	bool is_active; /* it has buffers that the device is using */
	bool has_counters, had_no_statistics;
	bool has_fallen, has_wrapped; /* a total went down; it restarted at 0 */
	bool is_uncounted; /* it may have worked, but has no load yet */
	double busiest;    /* of its loads; UNKNOWN until it has one */
	double memory[MEMORY_COUNT];
	/* Indexed like common.engines. A load of 200 is two full engines. */
	struct counter counters[FDINFO_ENGINES];
	double load[FDINFO_ENGINES];
};

/* Takes a new fdinfo. Any work in it was done after `idle_until_ns`. */
void client_advance(struct client *client, struct common *common,
                    const struct fdinfo *info, uint64_t idle_until_ns,
                    uint64_t read_ns);

/* One client's load and memory, from one fdinfo to the next. No I/O. */
#pragma once

#include "backends/device/identify.h"
#include "fdinfo.h"

/* The engines that a device's clients have named so far. */
struct engine_set {
	size_t count;
	struct engine each[FDINFO_ENGINES];
	double ticks_per_ns; /* of the clock in their counters; 0 until learnt
	                      */
};

/* Zeroed has never been read. The arrays are in the order of the set. */
struct client {
	uint64_t read_ns;
	bool has_counters, skipped_counters;
	bool is_uncounted; /* it may have worked, but has no load to show */
	double busiest;    /* UNKNOWN until it has been read twice */
	double memory[MEMORY_COUNT];
	struct counter counters[FDINFO_ENGINES];
	double load[FDINFO_ENGINES];
};

/* What is known of the time since the device's clients were last read. */
struct gap {
	uint64_t since_ns;
	bool was_opened; /* so a new client may count from zero */
	bool has_slept;  /* so a clock of the device's own may have restarted */
};

/* False if an engine was left out because the set is full. */
bool client_advance(struct client *client, struct engine_set *engines,
                    const struct device *dev, const struct fdinfo *info,
                    uint64_t read_ns, struct gap gap);
void client_set_memory(struct client *client, const struct device *dev,
                       const struct fdinfo *info);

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
	uint64_t skipped_ns;        /* it was left unread until then; or 0 */
	uint64_t ran_ns, worked_ns; /* when a holder last ran; and it worked */
	bool has_run, has_slept; /* a holder, and the device, since the read */
	bool is_active;          /* it has buffers that the device is using */
	bool is_late;            /* it worked, at a time that is not known */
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
	bool was_idle;   /* the device did no work at all */
	bool has_unseen_work; /* or it may have, and nothing would tell */
};

/* Whether it has worked so lately that it is read whatever its holders do. */
bool client_is_working(const struct client *client, uint64_t now_ns);
/* True if it need not be read: it then counts as idle up to now. */
bool client_skip(struct client *client, struct gap gap, bool wants_memory,
                 uint64_t now_ns);
/* False if an engine was left out because the set is full. */
bool client_advance(struct client *client, struct engine_set *engines,
                    const struct device *dev, const struct fdinfo *info,
                    uint64_t read_ns, struct gap gap);
void client_set_memory(struct client *client, const struct device *dev,
                       const struct fdinfo *info);

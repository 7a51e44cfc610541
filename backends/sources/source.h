/* What a source of load is, and what it is given. */
#pragma once

#include "backends/estimate.h"
#include "backends/proc/clients.h"

struct probe {
	const struct request *request;
	const struct device *dev;
	const struct devices *devices;
	struct scan *scan;
	struct clients *clients;
	uint64_t now_ns; /* of the tick, or of the end of the rest */
	bool can_suspend;
};

enum source_flag {
	NO_BASELINE = 1 << 0,     /* one read is enough for a load */
	LISTS_PROCESSES = 1 << 1, /* so the clients need not be read for them */
	USES_CLIENTS = 1 << 2,    /* so a floor may raise its load */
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
	void (*start)(void); /* once, before any device is known */
	bool (*init)(void *state, const struct probe *probe,
	             struct verdict *verdict);
	/* Whether a read now would restart the device's autosuspend timer. */
	bool (*touches)(const struct probe *probe);
	/* Whether another has opened the device; by default `has_event`. */
	bool (*was_opened)(void *state, bool has_event);
	/* Fills in the engines, or the load where it knows no engine. */
	bool (*read)(void *state, const struct probe *probe,
	             struct reading *reading);
	/* Adds to its verdict what only the reads have shown. */
	void (*advise)(void *state, const struct probe *probe,
	               const struct reading *reading, struct verdict *verdict);
	/* Lets go of the device, for a rest. */
	void (*release)(void *state, const struct probe *probe);
	void (*finish)(void *state); /* safe after a failed init */
};

/* What anyone may read of the whole device, to hold fdinfo's load against. */
struct floor {
	const char *about; /* for --list */
	size_t size;
	bool (*init)(void *state, const struct probe *probe);
	/* Touches hardware. With `has_slept`, the last read is void. May be
	 * NULL. */
	struct whole (*read)(void *state, const struct probe *probe,
	                     const struct reading *load, bool has_slept);
	/* The first part of that: the percentage of time awake. May be NULL. */
	double (*awake)(void *state, const struct probe *probe, bool has_slept);
	void (*finish)(void *state);
	/* These four are free, and may be NULL. The first has the last word. */
	void (*amend)(void *state, const struct probe *probe,
	              struct reading *reading, bool is_replaced);
	bool (*is_needed)(void *state, const struct probe *probe,
	                  const struct reading *load);
	bool (*is_held_awake)(void *state, const struct probe *probe);
	double (*peek)(void *state); /* above 0 if it is in use just now */
};

static inline bool
always_touches(const struct probe *probe)
{
	(void)probe;
	return true;
}

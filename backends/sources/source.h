/* What a source of load is, and what it is given. */
#pragma once

#include "backends/proc/clients.h"

struct probe {
	const struct request *request;
	const struct device *dev;
	const struct devices *devices;
	struct scan *scan;
	struct clients *clients;
	uint64_t now_ns; /* of the tick, or of the end of the rest */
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
	const char
		*file; /* under the device; without it the source is not used */
	unsigned flags;
	size_t size;
	void (*start)(void); /* once, before any device is known */
	bool (*init)(void *state, const struct probe *probe,
	             struct verdict *verdict);
	/* Whether a read now would restart the device's autosuspend timer. */
	bool (*touches)(const struct probe *probe);
	/* Fills in the engines, or the load where it knows no engine. */
	bool (*read)(void *state, const struct probe *probe,
	             struct reading *reading);
	/* Adds to its verdict what only the reads have shown. */
	void (*advise)(void *state, const struct probe *probe,
	               const struct reading *reading, struct verdict *verdict);
	void (*release)(void *state,
	                const struct probe *probe); /* for a rest */
	void (*finish)(void *state); /* safe after a failed init */
};

/* A figure for the whole device, which may raise a load that is partial. */
struct floor {
	size_t size;
	bool (*is_needed)(const struct reading *load);
	/* Touches hardware; true if it shows work. */
	bool (*read)(void *state, const struct probe *probe,
	             const struct reading *load);
	void (*forget)(void *state);
	void (*raise)(void *state, struct reading *load);
	void (*finish)(void *state);
};

static inline bool
always_touches(const struct probe *probe)
{
	(void)probe;
	return true;
}

/* What a source of load is, and what it is given. */
#pragma once

#include "backends/proc/clients.h"

struct probe {
	const struct request *request;
	const struct device *dev;
	const struct devices *devices;
	struct scan *scan;
	struct clients *clients;
	/* The last readings of the count, and of the whole device. */
	const struct reading *count, *whole;
	uint64_t now_ns; /* of the wake-up */
	bool is_awake, can_suspend;
	bool has_baseline; /* no sleep or stop since this source's last read */
};

/* What a device's sources can tell without touching it. */
struct signs {
	bool count_touches; /* reading it would restart the autosuspend timer */
	bool was_opened;    /* by another program */
	enum keeper keeper; /* with one, resting would save nothing */
	double activity;    /* above 0 if it is in use just now; or UNKNOWN */
};

enum source_flag {
	READ_TOUCHES = 1 << 0,
	IS_MOMENTARY = 1 << 1,    /* one read is enough for a load */
	LISTS_PROCESSES = 1 << 2, /* so the clients need not be read for them */
	IS_FLOOR = 1 << 3,        /* its count may miss work */
};

/* Each source's file defines its own. There is one for each device, zeroed. */
struct state;

/*
 * A failure is false with a reason: in the verdict from init, and in the
 * reading's note from read. None prints, and all but read may be NULL.
 */
struct source {
	const char *name;  /* as -b takes it */
	const char *about; /* for --list */
	const char *file;  /* that the device must have, or NULL */
	unsigned flags;
	size_t size; /* of its state */
	bool (*init)(struct state *state, const struct probe *probe,
	             struct verdict *verdict);
	/* Adds what this source knows to the signs. */
	void (*peek)(struct state *state, const struct probe *probe,
	             struct signs *signs);
	/* Adds engines to a reading that is cleared, and has its span. */
	bool (*read)(struct state *state, const struct probe *probe,
	             struct reading *reading);
	/* Holds a whole device against the count, once both have been read. */
	void (*weigh)(struct state *state, const struct probe *probe,
	              struct reading *reading);
	/* A short look between ticks. Returns when the next is due, or 0. */
	uint64_t (*glance)(struct state *state, const struct probe *probe);
	/* Adds to the verdict on a source that is in use. */
	void (*advise)(const struct state *state, const struct probe *probe,
	               struct verdict *verdict);
	/* Closes what would keep the device awake. */
	void (*release)(struct state *state);
	void (*finish)(struct state *state); /* safe after a failed init */
};

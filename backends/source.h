/*
 * The interface of a source of load. Each file in sources/ defines one.
 *
 * A device has a primary source, whose reading is its load as a rule. Where
 * that is fdinfo, which shows only the user's own work, the device may have a
 * device-wide source too. That one sees all work, but roughly or at a cost, so
 * it is used to check the primary reading, and replaces it only if need be.
 *
 * A read is a "touch" if it restarts the device's autosuspend timer. Touches
 * are paused for a "rest", so that an idle device can sleep: see power/rest.c.
 */
#pragma once

#include "backends/proc/clients.h"

/* What every call to a source is told about its device. */
struct context {
	const struct request *request;
	const struct device *dev;
	struct scan *scan;
	struct clients *clients;
	const struct reading *primary, *device_wide; /* the last of each */
	uint64_t now_ns;                             /* of this wake-up */
	bool is_awake, can_suspend;
};

/* What a device's sources can tell about its use without touching it. */
struct hints {
	bool was_opened;    /* by another program, since the last tick */
	enum keeper keeper; /* what keeps the device awake, touched or not */
	double activity;    /* above 0 if it is in use just now; or UNKNOWN */
};

enum source_flag {
	IS_MOMENTARY = 1 << 0,    /* it gives the load now, and not a mean */
	LISTS_PROCESSES = 1 << 1, /* so fdinfo is not read to list them */
	MAY_MISS_WORK = 1 << 2,   /* so a device-wide source checks it */
};

/* Each source defines its own state. Each device gets one, zeroed at first. */
struct state;

/*
 * A failure is false with a reason: in the verdict from init, and in the
 * reading's note from read. No function prints, and all but read may be NULL.
 */
struct source {
	const char *name;  /* as -b takes it */
	const char *about; /* for --list */
	/* For a device-wide source that -b cannot select: the reason. */
	const char *not_alone;
	const char *file; /* in sysfs, that the source needs; or NULL */
	unsigned flags;
	size_t size; /* of its state */
	bool (*init)(struct state *state, const struct context *ctx,
	             struct verdict *verdict);
	/* Whether a read would be a touch just now. With NULL it never is. */
	bool (*touches)(const struct context *ctx);
	void (*add_hints)(struct state *state, const struct context *ctx,
	                  struct hints *hints);
	/* For a device-wide source: runs before the primary one is read. */
	void (*read_ceiling)(struct state *state, const struct context *ctx,
	                     struct reading *reading);
	/* Fills in a cleared reading. A device-wide source comes second. */
	bool (*read)(struct state *state, const struct context *ctx,
	             struct reading *reading);
	/* Runs at the reading's `between_ns`. Returns the next, or 0. */
	uint64_t (*read_between_ticks)(struct state *state,
	                               const struct context *ctx);
	/* Adds to what --list says of a source that is in use. */
	void (*advise)(const struct state *state, const struct context *ctx,
	               struct verdict *verdict);
	/* Closes what would keep the device awake. */
	void (*release)(struct state *state);
	void (*finish)(struct state *state); /* safe after a failed init */
};

static inline bool
always_touches(const struct context *ctx)
{
	(void)ctx;
	return true;
}

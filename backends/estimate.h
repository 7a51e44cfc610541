/* The one decision about a device's load. No I/O and no clock. */
#pragma once

#include "snapshot.h"

#define LEAST_MEASURED 10 /* percent; under it, xe's PMU is closed */

/* What anyone may read of a whole device. Any of it may be UNKNOWN. */
struct whole {
	double ceiling; /* the load was no higher, over the count's own span */
	double moment;  /* the shaders' load just now */
	/* The less there is to go by, the less proof a guess needs. */
	double bold_guess; /* for when there is no count */
	double guess;      /* for when the count is 0 */
	double wary_guess; /* for when the count shows work */
};

#define NO_WHOLE ((struct whole){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN })

/* What time the reads that touch hardware have covered. */
enum coverage { THIS_INTERVAL, OTHER_SPAN, UNREAD };

/* All that one tick has learnt. Loads are in percent; shares are 0 to 1. */
struct evidence {
	uint64_t interval_ns;
	bool was_asleep; /* throughout the interval */

	double count;        /* the source's load, or UNKNOWN */
	double shader_count; /* its part on the render and compute engines */
	const struct doubt *doubt; /* the source's own, or NULL */
	bool is_count_free;        /* so it is always of this interval */
	bool may_be_hidden; /* work by processes that gpubar may not inspect */
	double measured;    /* by xe's PMU over this interval, or UNKNOWN */
	struct whole whole; /* NO_WHOLE unless read since the last tick */

	enum coverage coverage;
	bool has_slept;     /* within the span that was read, or left unread */
	bool has_outlasted; /* the device stayed up for a whole rest */
	double read_share;  /* of the span that was read, spent awake */
	double awake_share; /* of the interval, spent awake */
	double unexplained_share; /* the same, less what a mere wake takes */
};

struct load {
	double busy;
	double at_most; /* UNKNOWN unless an estimate has a ceiling */
	const struct doubt *doubt; /* NULL if the load is exact */
	/* CARRIED is time that an earlier count had too much of. */
	enum basis { COUNTED, GUESSED, CARRIED, MEASURED, ASLEEP } basis;
};

/* What the decision carries from tick to tick. It starts zeroed. */
struct recall {
	enum basis basis; /* of the last load that was read */
	double rate;      /* that load, or its hidden part, while awake */
	double peak_rate; /* the highest since the device woke for that read */
	double mean_rate; /* of the last `rests` reads that ended one */
	unsigned rests;
	double carried_ns; /* work that was booked late, and is not yet shown */
	double last_shader_count;
	unsigned samples_above; /* for which a moment stood above the count */
	unsigned suspicion;     /* counts down from a moment of hidden work */
	uint64_t explained_ns;  /* for which the count has met the PMU */
	uint64_t pause_ns, paused_ns; /* after measuring in vain; and so far */
};

struct load estimate(struct recall *recall, const struct evidence *evidence);
/* Whether a figure for the whole device leaves room for an unknown client. */
bool leaves_room(double whole, double count);
/* Whether xe's PMU is to be open after a tick that gave that load. */
bool is_worth_measuring(struct recall *recall, const struct evidence *evidence,
                        struct load load);

/* May hardware be read now? A state machine with no I/O and no clock. */
#pragma once

#include "base/util.h"

/* The device now, and since the last update. */
struct rest_facts {
	bool awake, can_suspend, has_slept;
	unsigned suspends; /* at least */
	uint64_t awake_ns;
	/* How long after its last use it suspends, at least and at most. */
	uint64_t delay_ns, longest_delay_ns;
};

/* Set the interval, and zero the rest. */
struct rest {
	uint64_t interval_ns;
	struct rest_facts facts;
	unsigned owed;   /* reads */
	unsigned streak; /* reads in a row that showed work, less one */
	bool was_light;  /* the last work filled little of the time awake */
	bool has_rested; /* the last touch ended a rest */
	uint64_t started_ns, woke_ns, touched_ns;
	uint64_t slept_ns; /* when it was last found to have slept; or 0 */
	/* A running total of the time in which it can have worked. */
	int64_t awake_ns;
	int64_t loaded_ns;  /* that total, when a load was last read */
	uint64_t worked_ns; /* work went on at least until then */
	uint64_t seen_ns;   /* and was last seen then; 0 after a sleep */
	uint64_t earned_ns; /* of reads that may follow the work */
	uint64_t follow_ns; /* an owed read may come until then */
};

/* Comes first at each wake-up. */
void rest_update(struct rest *rest, uint64_t now_ns, struct rest_facts facts);
/* The share of the time since then, given `awake_ns` as it was then. */
double rest_share_awake(const struct rest *rest, uint64_t then_ns,
                        int64_t awake_then_ns, uint64_t now_ns);
void rest_start(struct rest *rest, uint64_t now_ns);
/* The device was opened or in use, no earlier than `since_ns`. */
void rest_saw_use(struct rest *rest, uint64_t since_ns);
/* The mean load since `since_ns`; or with `is_momentary`, the load just now. */
void rest_saw_load(struct rest *rest, uint64_t since_ns, uint64_t now_ns,
                   double percent, bool is_momentary);
/* A read has left a question that only one at the next tick can answer. */
void rest_follow_up(struct rest *rest, uint64_t now_ns);
/* Whether a device that is awake would be touched then, rests aside. */
bool rest_is_due(const struct rest *rest, uint64_t at_ns);
/* True if the caller is to touch the device now. */
bool rest_ask(struct rest *rest, uint64_t now_ns);
/* Whether the next tick is sure to touch; if not, a source should let go. */
bool rest_goes_on(const struct rest *rest, uint64_t now_ns);
/* The last moment up to the tick at which a rest ends, or NEVER. */
uint64_t rest_end(const struct rest *rest, uint64_t now_ns, uint64_t tick_ns);

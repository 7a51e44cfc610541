/* Decides when a device may be touched, with no I/O or clock. See rest.c. */
#pragma once

#include "base/util.h"

/* The device's power state now, and what happened since the last update. */
struct rest_facts {
	bool awake, can_suspend, has_slept;
	unsigned suspends; /* how often it has suspended, at least */
	uint64_t awake_ns; /* for how long it was awake */
	/* How long after its last use it suspends, at least and at most. */
	uint64_t delay_ns, longest_delay_ns;
};

/* Set `interval_ns`, the time between ticks, and zero the other fields. */
struct rest {
	uint64_t interval_ns;
	struct rest_facts facts;
	unsigned owed;   /* touches that are owed, as in the table in rest.c */
	unsigned streak; /* reads in a row that showed work, less one */
	bool was_light;  /* the last work filled little of the time awake */
	bool has_rested; /* the last touch ended a rest */
	/* The last rest_start, the device's last wake, and the last touch. */
	uint64_t started_ns, woke_ns, touched_ns;
	uint64_t slept_ns; /* when it was last found to have slept; or 0 */
	/* A running total of time awake, less the idle wait before suspends. */
	int64_t awake_ns;
	int64_t awake_at_load_ns; /* that total, when a load was last read */
	uint64_t worked_ns;       /* work went on at least until then */
	uint64_t seen_ns;   /* when a read last showed work; 0 after a sleep */
	uint64_t earned_ns; /* how long touches may go on after `worked_ns` */
	uint64_t follow_ns; /* a follow-up touch may come until then */
};

/* Takes in the power state. Call it first at each of gpubar's wake-ups. */
void rest_update(struct rest *rest, uint64_t now_ns, struct rest_facts facts);
/* The share of the time since `then_ns` spent awake, given `awake_ns` then. */
double rest_share_awake(const struct rest *rest, uint64_t then_ns,
                        int64_t awake_then_ns, uint64_t now_ns);
/* Allows the first touches, at gpubar's start or after a click. */
void rest_start(struct rest *rest, uint64_t now_ns);
/* The device was opened or in use, no earlier than `since_ns`. */
void rest_saw_use(struct rest *rest, uint64_t since_ns);
/* Reports the mean load since `since_ns`, or a momentary load. */
void rest_saw_load(struct rest *rest, uint64_t since_ns, uint64_t now_ns,
                   double percent, bool is_momentary);
/* Allows a touch at the next tick, to complete a read that was inconclusive. */
void rest_follow_up(struct rest *rest, uint64_t now_ns);
/* Whether a touch at `at_ns` is free, earned or owed, were the device awake. */
bool rest_is_due(const struct rest *rest, uint64_t at_ns);
/* Whether the caller may touch the device now. If so, the touch is recorded. */
bool rest_ask(struct rest *rest, uint64_t now_ns);
/* Whether the next tick is sure to touch; if not, a source should let go. */
bool rest_goes_on(const struct rest *rest, uint64_t now_ns);
/* The last moment up to the tick at which a rest ends, or NEVER. */
uint64_t rest_end(const struct rest *rest, uint64_t now_ns, uint64_t tick_ns);

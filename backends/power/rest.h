/*
 * May hardware be read now? Some reads restart a device's autosuspend timer, so
 * an idle device is left to rest. This is a state machine with no I/O and no
 * clock. The first state that matches holds:
 *
 *   cold     no touched value is valid      never touch while it is not awake
 *   free     it cannot suspend              touch
 *   owed     after a wake or an open        touch, twice
 *   working  work under a second ago        touch
 *   resting  otherwise                      touch when the rest ends
 */
#pragma once

#include "util.h"

struct rest {
	bool warm;
	unsigned owed;
	uint64_t interval_ns, length_ns; /* 0 if the device cannot suspend */
	uint64_t worked_ns, touched_ns;
	double suspended_ms;
};

/* The device, a moment before it would be touched. */
struct rest_facts {
	bool awake, can_suspend;
	double delay_ms, suspended_ms; /* or UNKNOWN */
};

struct rest_answer {
	bool touch;
	bool forget; /* what was touched before is no longer valid */
};

/* It was found asleep, or gpubar has started or has nothing to touch. */
void rest_go_cold(struct rest *rest);
void rest_saw_open(struct rest *rest);
/* `by_touch` if only another touch can tell whether the work has ended. */
void rest_saw_work(struct rest *rest, uint64_t now_ns, bool by_touch);
/* With `only_for_work`, a start or a wake is no reason to touch. */
struct rest_answer rest_ask(struct rest *rest, uint64_t now_ns,
                            struct rest_facts facts, bool only_for_work);
/* Whether a source should let go of the device. */
bool rest_is_resting(const struct rest *rest, uint64_t now_ns);
/* The last moment up to the tick at which a rest ends, or NEVER. */
uint64_t rest_end(const struct rest *rest, uint64_t now_ns, uint64_t tick_ns);

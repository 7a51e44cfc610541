/*
 * Measures one device. A tick reads what is free, and then, if rest.c allows,
 * all that touches hardware in one burst. What was not touched for this line is
 * left to coast.c, and marked as an estimate.
 */
#pragma once

#include "load.h"
#include "power/coast.h"
#include "power/pm.h"
#include "sensors/sensors.h"

struct meter {
	struct probe probe;
	struct clients clients;
	struct load load;
	struct sensors sensors;
	struct pm pm;
	struct rest rest;
	struct coast coast;
	struct estimator estimator;
	struct retry retry;
	uint64_t wants;
	struct reading reading; /* stands while the device rests */
	struct whole whole;     /* from the last touch */
	bool is_free;           /* the load can be read without a touch */
	bool is_replaced;       /* by the floor's figure */
	bool is_asleep;         /* through the whole interval */
	bool has_slept;         /* since the floor was last read */
	bool needs_floor, needs_touches, has_peeked, is_starting, was_opened;
	double unread_percent; /* of time awake, while the clients were skipped
	                        */
	uint64_t ticked_ns, touched_ns, touched_before_ns;
};

/* The meter starts zeroed. It does not use the device in meter_finish. */
void meter_init(struct meter *meter, const struct device *dev,
                const struct devices *devices, struct scan *scan);
void meter_finish(struct meter *meter);
/* The next sample is a baseline. */
void meter_restart(struct meter *meter);
/* The first half of a tick, which all meters finish before any goes on. */
void meter_prepare(struct meter *meter);
/* The second half. Returns the line's load; the rest is in `reading`. */
double meter_sample(struct meter *meter, uint64_t now_ns);
/* The last moment up to the tick at which a rest ends, or NEVER. */
uint64_t meter_due(const struct meter *meter, uint64_t now_ns,
                   uint64_t tick_ns);
/* Reads the hardware between two ticks. */
void meter_end_rest(struct meter *meter, uint64_t now_ns);

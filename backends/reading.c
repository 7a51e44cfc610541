#include "reading.h"

const struct doubt late_doubt = { "the driver counts work only when a job ends",
	                          "this driver offers none" };

uint64_t
reading_needs(uint64_t wants)
{
	return wants | (wants & WANT_MEMORY ? WANT_MEMORY : 0) |
	       (wants & WANT(VALUE_THROTTLE) ? WANT(VALUE_JUNCTION_LIMIT) : 0) |
	       (wants & WANT(VALUE_FREQ_MAX) ? WANT(VALUE_FREQ) : 0) |
	       (wants & WANT(VALUE_FAN) ? WANT(VALUE_FAN_PERCENT) : 0) |
	       (wants & WANT(VALUE_POWER) ? WANT(VALUE_POWER_LIMIT) : 0);
}

void
reading_clear(struct reading *reading)
{
	for (size_t i = 0; i < VALUE_COUNT; i++)
		reading->value[i] = UNKNOWN;
	reading->engine_count = reading->processes.count = 0;
	reading->doubt = NULL;
	reading->wants_another = reading->is_starting = false;
	reading->partial = reading->has_counters = reading->has_fallen = false;
	reading->glance_ns = 0;
	reading->finding = UNCHECKED;
	reading->booked = reading->ceiling = UNKNOWN;
	for (size_t i = 0; i < MAX_GTS; i++)
		reading->gt_ceilings[i] = UNKNOWN;
	reading->note[0] = '\0';
}

void
reading_add_engine(struct reading *reading, struct engine engine)
{
	double *value = reading->value;

	engine.busy = at_most(100, engine.busy);
	value[engine.class] = known_max(value[engine.class], engine.busy);
	value[engine.direction] =
		known_max(value[engine.direction], engine.busy);
	value[VALUE_BUSY] = known_max(value[VALUE_BUSY], engine.busy);
	if (reading->engine_count < MAX_ENGINES)
		reading->engines[reading->engine_count++] = engine;
}

double
reading_ceiling(const struct reading *whole, const struct reading *count)
{
	return whole->from_ns == count->from_ns && whole->to_ns == count->to_ns
	               ? whole->ceiling
	               : UNKNOWN;
}

double
counter_advance(struct counter *last, struct counter now)
{
	/* Signed, since a total that starts at 0 may step back below that. */
	int64_t elapsed = (int64_t)(now.clock - last->clock);
	int64_t work = (int64_t)(now.busy - last->busy);

	if (!last->clock || elapsed <= 0) {
		*last = now;
		return UNKNOWN;
	}
	last->clock = now.clock;
	if (work < 0)
		return 0;
	last->busy = now.busy;
	return 100 * (double)work / (double)elapsed;
}

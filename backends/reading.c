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
	size_t kept = offsetof(struct reading, engine_count);

	memset((char *)reading + kept, 0, sizeof(*reading) - kept);
	values_clear(reading->value);
	reading->processes.count = 0;
	reading->unclamped = reading->ceiling = UNKNOWN;
}

void
engine_raise(const struct engine *engine, double value[VALUE_COUNT])
{
	value[engine->class] = known_max(value[engine->class], engine->busy);
	value[engine->direction] =
		known_max(value[engine->direction], engine->busy);
	value[VALUE_BUSY] = known_max(value[VALUE_BUSY], engine->busy);
}

void
reading_add_engine(struct reading *reading, struct engine engine)
{
	engine.busy = at_most(100, engine.busy);
	engine_raise(&engine, reading->value);
	if (reading->engine_count < MAX_ENGINES)
		reading->engines[reading->engine_count++] = engine;
}

void
reading_add_counter(struct reading *reading, struct engine engine,
                    struct counter *last, struct counter now)
{
	engine.busy = counter_advance(last, now);
	reading->has_fallen |= last->busy != now.busy;
	reading_add_engine(reading, engine);
}

bool
reading_add_moment(struct reading *reading, double percent)
{
	static const struct doubt doubt = {
		"the driver's figure describes one moment",
		"this driver offers none",
	};

	if (!(percent >= 0 && percent <= 100))
		return false;
	reading_add_engine(reading, (struct engine){ "gpu", VALUE_RENDER,
	                                             .busy = percent });
	reading->doubt = &doubt;
	return true;
}

double
reading_ceiling(const struct reading *wide, const struct reading *primary)
{
	return wide->from_ns == primary->from_ns &&
	                       wide->to_ns == primary->to_ns
	               ? wide->ceiling
	               : UNKNOWN;
}

double
counter_advance(struct counter *last, struct counter now)
{
	/* Signed, since a total that starts at 0 may step back below that. */
	int64_t elapsed = (int64_t)(now.clock - last->clock);
	int64_t work = (int64_t)(now.busy - last->busy);

	if (!last->is_set || elapsed <= 0) {
		*last = now;
		return UNKNOWN;
	}
	last->clock = now.clock;
	if (work < 0)
		return 0;
	last->busy = now.busy;
	return 100 * (double)work / (double)elapsed;
}

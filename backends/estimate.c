#include "estimate.h"

/* All in points of load. None has been checked on hardware. */
#define LOW 10   /* a figure that could pass for idle */
#define CLEAR 20 /* a figure that is clearly work, or clearly higher */
#define FAR 50   /* an estimate too far above fdinfo to be ignored */
#define LATE_EXCESS 10
/* Hidden work that was caught once may fall between the next moments. */
#define SUSPICION_SAMPLES 8
#define STEADY_SAMPLES 6
#define LONGEST_CARRY_NS (8.0 * SECOND)

static const char by_root[] =
	"there is none without root, who sees every process";
static const char by_nothing[] = "this driver offers none";

const struct doubt resting_doubt = {
	"the device was not read, so that it can sleep",
	"set its power/control to on, which keeps it awake",
};
static const struct doubt unseen_doubt = {
	"the device did more work than the visible processes", by_root
};
static const struct doubt blind_doubt = {
	"other users' work cannot be ruled out", by_root
};
static const struct doubt missed_doubt = {
	"a program came or went between two samples",
	"use a shorter interval, which misses less"
};
static const struct doubt late_doubt = {
	"the driver counts work only when a job ends", by_nothing
};
static const struct doubt uncounted_doubt = {
	"no process's counters could be read", by_nothing
};

/* Moves what an engine had above 100% to the samples after; true if any is. */
static bool
carry(struct estimator *estimator, struct reading *reading, double span_ns)
{
	bool has_carried = false;

	for (size_t i = 0; i < reading->engine_count; i++) {
		double *carried_ns = &estimator->carried_ns[i],
		       *busy = &reading->engines[i].busy;
		double paid = at_most(100 - *busy, 100 * *carried_ns / span_ns);

		if (isnan(*busy))
			continue;
		if (reading->excess[i] > LATE_EXCESS)
			*carried_ns += reading->excess[i] / 100 * span_ns;
		else /* paid, or dropped for want of room */
			*carried_ns -= span_ns;
		*carried_ns =
			known_max(0, at_most(LONGEST_CARRY_NS, *carried_ns));
		*busy += paid;
		has_carried |= paid > 0;
	}
	if (has_carried)
		reading_sum_up(reading);
	return has_carried;
}

static bool
is_late(const struct estimator *estimator, const struct reading *reading,
        struct whole whole)
{
	double busy = reading->value[VALUE_BUSY];

	for (size_t i = 0; i < reading->engine_count; i++)
		if (reading->excess[i] > LATE_EXCESS)
			return true;
	if (reading->has_late)
		return true;
	return whole.is_bound && (busy > whole.ceiling + LATE_EXCESS ||
	                          (estimator->suspicion == SUSPICION_SAMPLES &&
	                           busy > whole.estimate + CLEAR));
}

void
estimate_replace(struct reading *reading, struct engine engine)
{
	reading_add_engine(reading, engine);
	reading->value[VALUE_BUSY] = engine.busy;
	reading->source = FLOOR_NAME;
	reading->partial = false;
	reading->note[0] = '\0';
}

static bool
replace(struct reading *reading, struct whole whole)
{
	struct engine engine = { .class = VALUE_BUSY, .busy = whole.estimate };

	COPY_STRING(engine.name, whole.engine);
	estimate_replace(reading, engine);
	return true;
}

/* Whether the estimate shows work that fdinfo has clearly not seen. */
static bool
is_unexplained(struct estimator *estimator, const struct reading *reading,
               struct whole whole)
{
	const double *value = reading->value;
	double seen = whole.is_of_shaders ? known_max(value[VALUE_RENDER],
	                                              value[VALUE_COMPUTE])
	                                  : value[VALUE_BUSY];
	/* A moment may belong to a burst that fdinfo counted a sample ago. */
	double lately =
		whole.is_bound ? seen : known_max(seen, estimator->seen_before);

	estimator->seen_before = seen;
	estimator->samples_above =
		!whole.is_bound && whole.estimate >= seen + CLEAR
			? estimator->samples_above + 1
			: 0;
	return whole.estimate > value[VALUE_BUSY] &&
	       ((whole.estimate >= CLEAR && lately < whole.estimate / 4) ||
	        (whole.ceiling >= CLEAR && seen < whole.ceiling / 10) ||
	        (value[VALUE_BUSY] == 0 && !whole.is_bound) ||
	        estimator->samples_above >= STEADY_SAMPLES);
}

/* Why fdinfo's figure may be too low, though it stands; or NULL. */
static const struct doubt *
find_doubt(const struct estimator *estimator, const struct reading *reading,
           struct whole whole)
{
	double busy = reading->value[VALUE_BUSY];

	if (whole.ceiling >= CLEAR && busy < whole.ceiling / 10)
		return reading->partial ? &unseen_doubt : &late_doubt;
	if (reading->partial && whole.estimate >= busy + FAR)
		return &unseen_doubt;
	if (reading->partial && busy < LOW &&
	    (isnan(whole.ceiling) || (estimator->suspicion && !whole.is_bound)))
		return &blind_doubt;
	return NULL;
}

bool
estimate_exceeds(struct whole whole, double busy)
{
	return isnan(whole.ceiling) ||
	       whole.estimate >= at_most(busy + CLEAR, 2 * busy + LOW / 2.0) ||
	       (whole.is_bound && whole.ceiling >= CLEAR &&
	        busy < whole.ceiling / 10);
}

bool
estimate_load(struct estimator *estimator, struct reading *reading,
              struct whole whole, uint64_t span_ns)
{
	double busy = reading->value[VALUE_BUSY], estimate = whole.estimate;
	bool late = is_late(estimator, reading, whole);
	bool unexplained = is_unexplained(estimator, reading, whole);

	if (unexplained && estimate >= LOW)
		estimator->suspicion = SUSPICION_SAMPLES;
	else if (estimator->suspicion && !isnan(whole.ceiling))
		estimator->suspicion--;
	if (isnan(busy)) {
		reading->doubt = reading->has_counters ? &missed_doubt
		                                       : &uncounted_doubt;
		return !isnan(estimate) && replace(reading, whole);
	}
	if (!whole.engine && span_ns)
		late |= carry(estimator, reading, (double)span_ns);
	/* Floor and ceiling meet, so nothing can have been missed. */
	if (!late && whole.is_bound && whole.ceiling <= busy + 1)
		return false;
	if (late)
		reading->doubt = &late_doubt;
	else if (reading->has_missed)
		reading->doubt = &missed_doubt;
	else if (unexplained)
		reading->doubt = reading->partial || !whole.is_bound
		                         ? &unseen_doubt
		                         : &late_doubt;
	else
		reading->doubt = find_doubt(estimator, reading, whole);
	/* Most programs that close did no work, so it must be well above. */
	return (unexplained || (late && estimate >= LOW) ||
	        (reading->has_missed &&
	         estimate > at_most(busy + CLEAR, 1.5 * busy))) &&
	       replace(reading, whole);
}

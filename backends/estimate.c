/*
 * Without root, the count is only the floor of the load. It misses other users'
 * work, jobs that end between two samples, and time that is booked late. A look
 * at the whole device may suspect such work, and then confirm or clear it. The
 * first row that fits gives the load, and ~ marks an estimate:
 *
 *   1  asleep throughout            0
 *   2  left unread, to let it sleep ~ the last rate times the share awake
 *   3  a PMU was open               its figure
 *   4  missed work is confirmed     ~ the figure for the whole device
 *   5  time was booked late         ~ the guess, or else the time spread out
 *   6  otherwise                    the count, with ~ while there is suspicion
 */
#include "estimate.h"

#define LOW 10 /* points: a load that could pass for idle */
#define LONGEST_CARRY_NS (8.0 * SECOND)

static const char by_root[] =
	"there is none without root, who sees every process";

static const struct doubt resting_doubt = {
	"the device was not read, so that it can sleep",
	"set its power/control to on, which keeps it awake",
};
static const struct doubt unseen_doubt = {
	"the device did more work than the visible processes", by_root
};
static const struct doubt blind_doubt = {
	"other users' work cannot be ruled out", by_root
};

static struct load
make_load(double busy, const struct doubt *doubt, enum basis basis)
{
	return isnan(busy) ? NO_LOAD
	                   : (struct load){ busy, doubt, basis, UNKNOWN };
}

static bool
is_new(const struct reading *reading, const struct evidence *evidence)
{
	return reading->to_ns > evidence->from_ns;
}

/* Moves the work that does not fit under `top` to the samples that follow. */
static double
carry(struct recall *recall, double booked, double top, double interval_ns)
{
	double busy = booked + 100 * recall->carried_ns / interval_ns;

	/* A sample that is not overbooked uses up an interval of the carry. */
	recall->carried_ns += booked > top + LOW
	                              ? (booked - top) / 100 * interval_ns
	                              : -interval_ns;
	recall->carried_ns =
		known_max(0, at_most(LONGEST_CARRY_NS, recall->carried_ns));
	return at_most(top, busy);
}

/* Why a count that stands may be too low; or NULL. */
static const struct doubt *
find_doubt(const struct evidence *evidence, enum finding finding)
{
	if (evidence->count->doubt)
		return evidence->count->doubt;
	if (finding == SUSPECTED)
		return evidence->whole->doubt ? evidence->whole->doubt
		                              : &unseen_doubt;
	return evidence->may_be_hidden && finding == UNCHECKED &&
	                       evidence->count->value[VALUE_BUSY] < LOW
	               ? &blind_doubt
	               : NULL;
}

/* Rows 3 to 6: the load over the span that was last counted. */
static struct load
judge(struct recall *recall, const struct evidence *evidence)
{
	const struct reading *count = evidence->count, *whole = evidence->whole;
	bool is_checked = is_new(whole, evidence);
	enum finding finding = is_checked ? whole->finding : UNCHECKED;
	double guess = is_checked ? whole->value[VALUE_BUSY] : UNKNOWN;
	double counted = count->value[VALUE_BUSY];
	double booked = known_max(counted, count->booked);
	double ceiling = reading_ceiling(whole, count);
	double top = at_most(ceiling, 100);
	double carried = carry(recall, known_max(booked, 0), top,
	                       (double)(evidence->to_ns - evidence->from_ns));
	bool is_late = booked > top + LOW;

	if (is_new(evidence->exact, evidence) &&
	    evidence->exact->finding == CONFIRMED)
		return make_load(evidence->exact->value[VALUE_BUSY],
		                 evidence->exact->doubt, MEASURED);
	if (!isnan(guess))
		recall->carried_ns = carried = 0;
	/* Floor and ceiling meet, so nothing can have been missed. */
	if (!is_late && counted >= ceiling - 1 && carried <= counted)
		return make_load(counted, NULL, COUNTED);
	if (finding == CONFIRMED)
		return make_load(known_max(guess, counted),
		                 whole->doubt   ? whole->doubt
		                 : count->doubt ? count->doubt
		                                : &unseen_doubt,
		                 GUESSED);
	if (is_late && !isnan(guess))
		return make_load(guess, &late_doubt, GUESSED);
	if (is_late || carried > counted)
		return make_load(carried, &late_doubt, CARRIED);
	return make_load(counted, find_doubt(evidence, finding), COUNTED);
}

/* Keeps the load for each unit of time awake, on which row 2 goes on. */
static void
remember(struct recall *recall, struct load load, double awake_share,
         bool is_count_free)
{
	recall->basis = load.basis;
	recall->rate = load.busy;
	/* A free count goes on in a rest, so only missed work needs a rate. */
	if (is_count_free && load.basis != GUESSED && load.basis != MEASURED)
		recall->rate = 0;
	if (recall->rate > 0)
		recall->rate = at_most(100, recall->rate / awake_share);
}

struct load
estimate(struct recall *recall, const struct evidence *evidence)
{
	const struct reading *resting = evidence->resting;
	bool is_count_free = resting != evidence->count;
	struct load load = NO_LOAD;
	double ceiling = reading_ceiling(evidence->whole, evidence->count);
	double coasting;

	if (evidence->was_asleep)
		return make_load(0, NULL, ASLEEP);
	if (is_new(evidence->count, evidence))
		load = judge(recall, evidence);
	if (is_new(resting, evidence))
		remember(recall, load, resting->awake_share, is_count_free);

	/* Row 2. A count that goes on in a rest is the least load. */
	coasting = recall->rate * evidence->awake_share;
	if (resting->from_ns != evidence->from_ns ||
	    resting->to_ns != evidence->to_ns) {
		if (!is_count_free)
			return make_load(coasting, &resting_doubt,
			                 recall->basis == COUNTED ? COUNTED
			                                          : GUESSED);
		if (coasting > known_max(0, evidence->count->value[VALUE_BUSY]))
			return make_load(coasting, &resting_doubt, GUESSED);
		if (evidence->may_be_hidden && load.basis == COUNTED &&
		    !evidence->count->doubt)
			load = make_load(load.busy, &resting_doubt, COUNTED);
	}
	/* A guess is of the time awake, which may have been short. */
	if (load.basis == GUESSED)
		load.busy = at_most(100 * evidence->awake_share, load.busy);
	if (load.doubt && !isnan(ceiling))
		load.at_most = known_max(ceiling, load.busy);
	return load;
}

/*
 * Without root, fdinfo gives only the least that the load can be. It misses
 * other users' work and jobs that end between two ticks, and some drivers count
 * a job only when it ends. The device-wide source's finding says whether work
 * was missed. The first rule that fits gives the load, and ~ marks an estimate:
 *
 *   1  The device slept throughout.       0
 *   2  A rest has left a source unread.   ~ the last rate, for the time awake
 *   3  The finding is MEASURED.           the device-wide load
 *   4  The finding is GUESSED.            ~ the device-wide load
 *   5  More work was counted than fits.   ~ the guess, or that work spread out
 *   6  Otherwise.                         the primary load, with ~ in any doubt
 *
 * A primary source that touches nothing is read in a rest too. Its load then
 * stands unless that rate is higher, with a ~ if others' work may be hidden. So
 * the code works out rules 3 to 6 first, and then lets rule 2 change the
 * result.
 */
#include "estimate.h"

#define LOW 10 /* points: a load that could pass for idle */
#define LONGEST_CARRY_NS (8.0 * SECOND)

static const char by_root[] =
	"there is none without root, who sees every process";

static const struct doubt resting_doubt = {
	"the device was not read, so that it can sleep",
	NULL, /* to keep it awake would be worse than an estimate */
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

/* Caps the load at `top`, and carries the excess over to later ticks. */
static double
carry(struct history *history, double unclamped, double top, double interval_ns)
{
	double busy = unclamped + 100 * history->carried_ns / interval_ns;

	/* A tick with no excess of its own uses up an interval of the carry. */
	history->carried_ns += unclamped > top + LOW
	                               ? (unclamped - top) / 100 * interval_ns
	                               : -interval_ns;
	history->carried_ns =
		known_max(0, at_most(LONGEST_CARRY_NS, history->carried_ns));
	return at_most(top, busy);
}

/* Why the primary load of rule 6 may be too low; or NULL. */
static const struct doubt *
find_doubt(const struct evidence *evidence, enum finding finding)
{
	const struct reading *wide = evidence->device_wide;

	if (evidence->primary->doubt)
		return evidence->primary->doubt;
	if (finding == SUSPECTED)
		return wide->doubt ? wide->doubt : &unseen_doubt;
	return evidence->may_be_hidden && finding == UNCHECKED &&
	                       evidence->primary->value[VALUE_BUSY] < LOW
	               ? &blind_doubt
	               : NULL;
}

/* Rules 3 to 6: the load over the span of a new primary reading. */
static struct load
judge(struct history *history, const struct evidence *evidence)
{
	const struct reading *primary = evidence->primary;
	const struct reading *wide = evidence->device_wide;
	enum finding finding =
		is_new(wide, evidence) ? wide->finding : UNCHECKED;
	double guess =
		is_new(wide, evidence) ? wide->value[VALUE_BUSY] : UNKNOWN;
	double seen = primary->value[VALUE_BUSY];
	double unclamped = known_max(seen, primary->unclamped);
	double ceiling = reading_ceiling(wide, primary);
	double top = at_most(ceiling, 100);
	double carried = carry(history, known_max(unclamped, 0), top,
	                       (double)(evidence->to_ns - evidence->from_ns));
	bool is_late = unclamped > top + LOW;

	if (finding == MEASURED)
		return make_load(wide->value[VALUE_BUSY], NULL, FROM_MEASURE);
	/* A guess showed the late work in time, so none is carried over. */
	if (!isnan(guess))
		history->carried_ns = carried = 0;
	/* The primary load is at the ceiling, so it has missed nothing. */
	if (!is_late && seen >= ceiling - 1 && carried <= seen)
		return make_load(seen, NULL, FROM_PRIMARY);
	if (finding == GUESSED)
		return make_load(known_max(guess, seen),
		                 wide->doubt ? wide->doubt
		                             : find_doubt(evidence, SUSPECTED),
		                 FROM_GUESS);
	if (is_late && !isnan(guess))
		return make_load(guess, &late_doubt, FROM_GUESS);
	if (is_late || carried > seen)
		return make_load(carried, &late_doubt, FROM_CARRY);
	return make_load(seen, find_doubt(evidence, finding), FROM_PRIMARY);
}

/* Saves the load per unit of time awake, for rule 2 to use during a rest. */
static void
remember(struct history *history, const struct evidence *evidence,
         struct load load, double awake_share)
{
	history->basis = load.basis;
	history->rate = load.busy;
	/*
	 * If the primary source is still read during a rest, only the work that
	 * it misses needs a rate.
	 */
	if (evidence->only_device_wide_rests && load.basis != FROM_GUESS &&
	    load.basis != FROM_MEASURE)
		history->rate = 0;
	if (history->rate > 0)
		history->rate = at_most(100, history->rate / awake_share);
}

struct load
estimate(struct history *history, const struct evidence *evidence)
{
	const struct reading *primary = evidence->primary;
	const struct reading *resting = resting_reading(evidence);
	double ceiling = reading_ceiling(evidence->device_wide, primary);
	struct load load = NO_LOAD;
	double assumed;

	if (evidence->was_asleep)
		return make_load(0, NULL, FROM_SLEEP);
	if (is_new(primary, evidence))
		load = judge(history, evidence);
	if (is_new(resting, evidence))
		remember(history, evidence, load, resting->awake_share);

	/* Rule 2 holds unless that reading is of exactly this interval. */
	assumed = history->rate * evidence->awake_share;
	if (resting->from_ns != evidence->from_ns ||
	    resting->to_ns != evidence->to_ns) {
		if (resting == primary)
			return make_load(assumed, &resting_doubt,
			                 history->basis == FROM_PRIMARY
			                         ? FROM_PRIMARY
			                         : FROM_GUESS);
		if (assumed > known_max(0, primary->value[VALUE_BUSY]))
			return make_load(assumed, &resting_doubt, FROM_GUESS);
		if (evidence->may_be_hidden && load.basis == FROM_PRIMARY &&
		    !primary->doubt)
			load = make_load(load.busy, &resting_doubt,
			                 FROM_PRIMARY);
	}
	/* A guess holds only for the time awake, which may be short. */
	if (load.basis == FROM_GUESS)
		load.busy = at_most(100 * evidence->awake_share, load.busy);
	if (load.doubt && !isnan(ceiling))
		load.at_most = known_max(ceiling, load.busy);
	return load;
}

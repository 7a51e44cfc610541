/*
 * Published traces of real chips show three things about the firmware's load.
 * On many chips a single read is either 0 or 100, and only the mean of several
 * tells the load. Others smooth the figure, which then trails a job's end by
 * seconds. And an idle chip gives a stray high read now and then.
 *
 * The gap is how far that figure stands above the visible load, which is the
 * one that fdinfo shows. One wide gap is only a cause to measure, with several
 * reads in each interval. Only a gap that lasts is taken for hidden work.
 */
#include "amdgpu_gap.h"

/* The least gaps that count as hidden work, in points of load. */
#define FAINT_GAP 3  /* if no client has ever worked */
#define SMALL_GAP 5  /* if the visible load is about 0 */
#define LIGHT_GAP 10 /* if the visible load is no more than this */
#define CLEAR_GAP 20 /* at any visible load */
/* A mean of ten reads of 0 or 100 is seldom this far off by chance. */
#define BEYOND_CHANCE 30

#define QUIET_TICKS 3 /* this many with no cause end the measuring */

/* The least gap that counts: the visible load, from LIGHT_GAP to CLEAR_GAP. */
static double
least_gap(double visible)
{
	if (visible < IDLE_PERCENT / 2.0)
		return SMALL_GAP;
	return at_most(CLEAR_GAP, known_max(LIGHT_GAP, visible));
}

static void
push(double list[GAP_TICKS], double newest)
{
	memmove(list + 1, list, (GAP_TICKS - 1) * sizeof(*list));
	list[0] = newest;
}

/* The mean of the gaps, leaving out the largest, which may be a stray. */
static double
lasting_gap(const double gaps[GAP_TICKS])
{
	double sum = 0, largest = UNKNOWN;

	for (size_t i = 0; i < GAP_TICKS; i++) {
		sum += gaps[i];
		largest = known_max(largest, gaps[i]);
	}
	return (sum - largest) / (GAP_TICKS - 1);
}

static double
median_of_three(const double list[3])
{
	return known_max(at_most(list[0], list[1]),
	                 at_most(known_max(list[0], list[1]), list[2]));
}

/*
 * When fdinfo first gives a load there are only two reads, too few to show that
 * a gap lasts. So the history is filled with the lower of the two.
 */
static void
make_up_history(struct gap *gap, double measure)
{
	double lower = at_most(gap->measures[0], measure);

	for (size_t i = 0; i < GAP_TICKS; i++) {
		gap->measures[i] = lower;
		gap->gaps[i] =
			lower > 4 * gap->lately ? lower - gap->lately : 0;
	}
}

bool
gap_is_open(const struct gap *gap)
{
	return gap->gaps[0] >= least_gap(gap->lately);
}

enum finding
gap_weigh(struct gap *gap, struct gap_sample sample, double *load)
{
	double least = least_gap(sample.visible);
	double seconds = (double)(sample.now_ns - gap->now_ns) / SECOND;
	bool had_lasted = gap->has_lasted, has_cause;

	/* `lately` halves in a second, more slowly than the firmware's load. */
	gap->lately = known_max(sample.visible, gap->lately / (1 + seconds));
	gap->now_ns = sample.now_ns;
	gap->has_lasted = false;
	if (isnan(sample.measure)) {
		gap->gaps[0] = gap->ticks_to_measure = 0;
		return UNCHECKED;
	}
	if (isnan(gap->gaps[0]))
		make_up_history(gap, sample.measure);
	push(gap->measures, sample.measure);
	push(gap->gaps,
	     isnan(sample.visible) ? UNKNOWN : sample.measure - gap->lately);

	/*
	 * A gap of CLEAR_GAP is a cause to measure. A smaller one must come
	 * from a mean of several reads, or show at two ticks in a row.
	 */
	has_cause = gap->gaps[0] >= CLEAR_GAP ||
	            (gap->gaps[0] >= least &&
	             (sample.is_mean || gap->gaps[1] >= least));
	gap->ticks_to_measure =
		has_cause ? QUIET_TICKS
			  : gap->ticks_to_measure - (gap->ticks_to_measure > 0);
	if (isnan(sample.visible)) {
		*load = sample.measure;
		return GUESSED;
	}
	if (sample.has_no_client)
		least = FAINT_GAP;
	if (gap->gaps[0] >= at_most(least, SMALL_GAP) &&
	    lasting_gap(gap->gaps) >= least) {
		*load = median_of_three(gap->measures);
		gap->has_lasted = true;
		return GUESSED;
	}
	/*
	 * Work that had lasted stays suspected if the mean falls by
	 * BEYOND_CHANCE or less, since one mean may be that much too low by
	 * chance.
	 */
	if (had_lasted && sample.is_mean &&
	    median_of_three(gap->measures) - sample.measure <= BEYOND_CHANCE)
		return SUSPECTED;
	/*
	 * Visible work explains a single high read, unless that work is less
	 * than a quarter of the read.
	 */
	return has_cause && (sample.measure > 4 * gap->lately ||
	                     (sample.is_mean && gap->gaps[0] >= BEYOND_CHANCE))
	               ? SUSPECTED
	               : CLEARED;
}

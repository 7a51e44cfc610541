/*
 * Without root the true load lies in a range. The count, which is the sum of
 * the clients that gpubar may inspect, is its floor: it misses other users'
 * work, jobs that end between two samples, and time that is booked late. On
 * Intel the share of the time awake is its ceiling. Between the two there is
 * only a guess, and on real hardware any guess is rough. So a count stands
 * unless the guess shows that it misses most of the work, and it is marked as
 * an estimate whenever something speaks against it.
 *
 * judge() does that for a span that was read. A device that is left to rest is
 * not read, and coast() gives its load from the time that it spent awake.
 */
#include "estimate.h"

/* In points of load. */
#define LOW 10   /* a figure that could pass for idle */
#define CLEAR 20 /* a figure that is clearly work, or clearly higher */
#define FAR 50   /* a guess too far above the count to be ignored */

#define SUSPICION_SAMPLES 8
#define STEADY_SAMPLES 6
#define MOST_RESTS 6 /* that a mean looks back over */
#define LONGEST_CARRY_NS (8.0 * SECOND)
/* xe's PMU stays open this long, to bridge short jobs that are seen in part. */
#define EXPLAINED_NS (5 * SECOND)
/* By the end of the shortest pause, other copies have closed theirs too. */
#define SHORTEST_PAUSE_NS (4 * SECOND)
#define LONGEST_PAUSE_NS (64 * SECOND)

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
static const struct doubt late_doubt = {
	"the driver counts work only when a job ends", "this driver offers none"
};

static struct load
make_load(double busy, const struct doubt *doubt, enum basis basis)
{
	return (struct load){ busy, UNKNOWN, isnan(busy) ? NULL : doubt,
		              isnan(busy) ? COUNTED : basis };
}

bool
leaves_room(double whole, double count)
{
	return whole >= at_most(count + CLEAR, 2 * count + LOW / 2.0);
}

/*
 * amdgpu's figure is of one moment and of the shaders alone, so it is held
 * against their count of this sample or the last. Returns that count.
 */
static double
weigh_moment(struct recall *recall, const struct evidence *evidence,
             double guess)
{
	double shaders = evidence->shader_count,
	       moment = evidence->whole.moment;
	double lately = known_max(shaders, recall->last_shader_count);

	recall->last_shader_count = shaders;
	recall->samples_above =
		guess >= shaders + CLEAR ? recall->samples_above + 1 : 0;
	/* Bursts that were caught once may fall between the next moments. */
	if (moment >= CLEAR && moment > 4 * lately)
		recall->suspicion = SUSPICION_SAMPLES + 1;
	recall->suspicion -= recall->suspicion > 0;
	return lately;
}

/* Whether the guess shows work that the count has clearly not seen. */
static bool
outweighs(struct recall *recall, const struct evidence *evidence, double guess)
{
	double count = evidence->count, seen = count;

	if (!isnan(evidence->whole.moment) && !isnan(count))
		seen = weigh_moment(recall, evidence, guess);
	return guess > count && ((guess >= CLEAR && seen < guess / 4) ||
	                         (count == 0 && guess >= IDLE_PERCENT) ||
	                         (evidence->doubt && guess >= count + LOW) ||
	                         recall->samples_above >= STEADY_SAMPLES);
}

/* Why a count that stands may be too low, for work that is hidden; or NULL. */
static const struct doubt *
suspect(const struct recall *recall, const struct evidence *evidence)
{
	const struct whole *whole = &evidence->whole;
	double count = evidence->count;

	if (!evidence->may_be_hidden)
		return NULL;
	if ((whole->ceiling >= LOW && count < whole->ceiling / 10) ||
	    whole->guess >= count + FAR)
		return &unseen_doubt;
	if (recall->suspicion)
		return &blind_doubt;
	if (count < LOW && isnan(whole->ceiling) && isnan(whole->moment))
		return evidence->coverage == UNREAD ? &resting_doubt
		                                    : &blind_doubt;
	return NULL;
}

/* Moves the time that does not fit under `top` to the samples that follow. */
static double
carry(struct recall *recall, const struct evidence *evidence, double top,
      bool is_late)
{
	double interval_ns = (double)evidence->interval_ns,
	       count = evidence->count;
	double busy =
		known_max(count, 0) + 100 * recall->carried_ns / interval_ns;

	/* What finds no room in a sample is dropped. */
	recall->carried_ns +=
		is_late ? (count - top) / 100 * interval_ns : -interval_ns;
	recall->carried_ns =
		known_max(0, at_most(LONGEST_CARRY_NS, recall->carried_ns));
	return at_most(top, busy);
}

static struct load
judge(struct recall *recall, const struct evidence *evidence)
{
	const struct whole *whole = &evidence->whole;
	double count = at_most(100, evidence->count);
	double top = at_most(whole->ceiling, 100);
	double guess = count > 0 ? whole->wary_guess : whole->guess,
	       carried = 0;
	bool is_late = evidence->count > top + LOW;
	bool is_outweighed = outweighs(recall, evidence, guess);

	if (isnan(count))
		return make_load(whole->bold_guess, evidence->doubt, GUESSED);
	if (isnan(guess))
		carried = carry(recall, evidence, top, is_late);
	else
		recall->carried_ns = 0;

	/* Floor and ceiling meet, so nothing can have been missed. */
	if (!is_late && count >= whole->ceiling - 1 && !(carried > count))
		return make_load(count, NULL, COUNTED);
	if (is_late && !isnan(guess))
		return make_load(guess, &late_doubt, GUESSED);
	if (is_late || carried > count)
		return make_load(carried, &late_doubt, CARRIED);
	if (is_outweighed && evidence->doubt)
		return make_load(guess, evidence->doubt, GUESSED);
	/* With every process in sight, Intel's count can only lag. */
	if (is_outweighed)
		return make_load(guess,
		                 evidence->may_be_hidden ||
		                                 !isnan(whole->moment)
		                         ? &unseen_doubt
		                         : &late_doubt,
		                 GUESSED);
	return make_load(count,
	                 evidence->doubt ? evidence->doubt
	                                 : suspect(recall, evidence),
	                 COUNTED);
}

static void
remember(struct recall *recall, const struct evidence *evidence,
         struct load load)
{
	/* A free count goes on in a rest, so only hidden work coasts. */
	if (evidence->is_count_free && load.basis != GUESSED)
		load.busy = 0;
	recall->basis = load.basis;
	recall->rate = load.busy > 0
	                       ? at_most(100, load.busy / evidence->read_share)
	                       : load.busy;
	recall->peak_rate = known_max(
		evidence->has_slept ? 0 : recall->peak_rate, recall->rate);
	recall->rests = evidence->has_slept ? 0 : recall->rests;
	if (evidence->has_outlasted && !isnan(recall->rate)) {
		recall->rests += recall->rests < MOST_RESTS;
		recall->mean_rate +=
			(recall->rate - recall->mean_rate) / recall->rests;
	}
}

static struct load
coast(const struct recall *recall, const struct evidence *evidence)
{
	double busy = recall->rate * evidence->awake_share;

	/* The last read was idle, but work in bursts may be going on. */
	if (recall->rate == 0 && recall->rests > 1)
		busy = recall->mean_rate * evidence->awake_share;
	/* A wake that was never read is taken to be like the one before. */
	if (evidence->coverage == UNREAD && evidence->has_slept)
		busy = recall->peak_rate > 0
		               ? recall->peak_rate * evidence->awake_share
		               : 100 * evidence->unexplained_share;
	return make_load(busy, &resting_doubt,
	                 evidence->is_count_free ? GUESSED : recall->basis);
}

struct load
estimate(struct recall *recall, const struct evidence *evidence)
{
	struct load load;

	if (evidence->was_asleep)
		return make_load(0, NULL, ASLEEP);
	if (!isnan(evidence->measured)) {
		remember(recall, evidence,
		         make_load(evidence->measured, NULL, GUESSED));
		return make_load(evidence->measured, NULL, MEASURED);
	}
	if (evidence->coverage == UNREAD && !evidence->is_count_free)
		return coast(recall, evidence);

	load = judge(recall, evidence);
	if (evidence->coverage == UNREAD) {
		struct load hidden = coast(recall, evidence);

		/* Visible work explains a wake. */
		if (evidence->has_slept && load.busy > 0)
			return load;
		return hidden.busy > known_max(0, load.busy) ? hidden : load;
	}
	remember(recall, evidence, load);
	if (evidence->coverage == OTHER_SPAN && !evidence->is_count_free)
		return isnan(load.busy) ? load : coast(recall, evidence);

	/* A guess is of the time awake, which may have been short. */
	if (load.basis == GUESSED)
		load.busy = at_most(100 * evidence->awake_share, load.busy);
	if (load.doubt && !isnan(evidence->whole.ceiling))
		load.at_most = known_max(evidence->whole.ceiling, load.busy);
	return load;
}

/*
 * Open counters keep a GPU awake, which looks like work to every other copy of
 * gpubar. So a pause follows each close, and it grows while opens find no work.
 */
bool
is_worth_measuring(struct recall *recall, const struct evidence *evidence,
                   struct load load)
{
	recall->paused_ns += evidence->interval_ns;
	if (load.basis == MEASURED) {
		bool is_explained =
			!evidence->doubt && evidence->count >= load.busy - 2;

		recall->explained_ns =
			is_explained
				? recall->explained_ns + evidence->interval_ns
				: 0;
		recall->paused_ns = 0;
		if (!is_explained && load.busy >= LEAST_MEASURED)
			recall->pause_ns = SHORTEST_PAUSE_NS;
		return load.busy >= LEAST_MEASURED &&
		       recall->explained_ns < EXPLAINED_NS;
	}
	if (evidence->was_asleep)
		recall->pause_ns = 0;
	if (!load.doubt || isnan(evidence->whole.ceiling) ||
	    recall->paused_ns < recall->pause_ns ||
	    !(load.basis == GUESSED
	              ? load.busy >= LEAST_MEASURED
	              : evidence->whole.wary_guess >= load.busy + LOW))
		return false;
	recall->explained_ns = recall->paused_ns = 0;
	recall->pause_ns = (uint64_t)at_most(
		LONGEST_PAUSE_NS,
		known_max(SHORTEST_PAUSE_NS, 2 * (double)recall->pause_ns));
	return true;
}

/*
 * Some reads touch a device: they restart its autosuspend timer. xe's fdinfo,
 * all of NVML, gpu_busy_percent, Intel's residency and most sensors do. A touch
 * at every tick would keep the device awake for good, so touches pause for a
 * rest, which is long enough for an idle device to suspend.
 *
 * Several copies of gpubar may run, and a device kept awake by another copy
 * looks like one kept awake by work. So only known work allows touches, and
 * they are timed from that work, not from the tick that noticed it. All copies
 * then stop at the same moment. The first row that matches holds:
 *
 *   asleep   Never touch a device that is suspended, suspending or resuming.
 *   free     The device cannot suspend anyway: touch.
 *   earned   Touch while the device works, and then for 3/4 of the time that
 *            it worked, 5 s at most.
 *   owed     Touch once more after a wake or a read that showed work, and twice
 *            after an open or gpubar's start. That right ends one autosuspend
 *            delay after the earned time, or 0.4 of one if work filled under a
 *            fifth of the time awake. An inconclusive read is also followed by
 *            one at the next tick.
 *   resting  Touch only if the device is still awake when it should have
 *            suspended. Do so when the clock is at a multiple of the rest's
 *            length, so that all copies touch at once.
 */
#include "rest.h"

/*
 * The share of the time worked for which touches may go on afterwards. With a
 * share of 1, they could keep a card awake over twice as long.
 */
#define EARNED_SHARE 0.75
#define MOST_EARNED_NS (5 * SECOND)
#define LIGHT_PERCENT 20     /* of the time awake: less work is light */
#define JITTER_NS (50 * MS)  /* how late a tick may come */
#define LATE_NS (250 * MS)   /* how late a wake-up still ends a rest */
#define MARGIN_NS (500 * MS) /* so as not to touch it while it suspends */

static uint64_t
part(double share, uint64_t time)
{
	return (uint64_t)(share * (double)time);
}

void
rest_update(struct rest *rest, uint64_t now_ns, struct rest_facts facts)
{
	rest->facts = facts;
	/* The delay before each suspend is idle, so it is not counted. */
	rest->awake_ns += (int64_t)(facts.awake_ns -
	                            facts.suspends * facts.longest_delay_ns);
	if (rest->awake_at_load_ns > rest->awake_ns)
		rest->awake_at_load_ns = rest->awake_ns;
	if (!facts.has_slept)
		return;
	rest->slept_ns = now_ns;
	rest->woke_ns = rest->worked_ns =
		now_ns - sooner(now_ns, facts.awake_ns);
	rest->seen_ns = rest->earned_ns = rest->follow_ns = rest->streak = 0;
	rest->owed = 1;
}

double
rest_share_awake(const struct rest *rest, uint64_t then_ns,
                 int64_t awake_then_ns, uint64_t now_ns)
{
	double awake_ns = (double)(rest->awake_ns - awake_then_ns);

	if (rest->slept_ns <= then_ns)
		return 1;
	if (rest->facts.awake)
		awake_ns =
			known_max(awake_ns, (double)(now_ns - rest->woke_ns));
	return at_most(1, known_max(0, awake_ns) / (double)(now_ns - then_ns));
}

void
rest_start(struct rest *rest, uint64_t now_ns)
{
	rest_saw_use(rest, now_ns);
	rest->started_ns = now_ns;
}

void
rest_saw_use(struct rest *rest, uint64_t since_ns)
{
	rest->worked_ns = later(rest->worked_ns, since_ns);
	rest->was_light = false;
	rest->owed = 2; /* a baseline and a sample */
}

void
rest_follow_up(struct rest *rest, uint64_t now_ns)
{
	rest->follow_ns = now_ns + rest->interval_ns + JITTER_NS;
	rest->owed += !rest->owed;
}

/*
 * Extends the time for which touches may follow work. Work that shows in three
 * reads in a row counts as having filled the time between them.
 */
static void
earn(struct rest *rest, uint64_t start_ns, uint64_t now_ns, uint64_t busy_ns)
{
	bool outlasted =
		now_ns - start_ns > rest->facts.longest_delay_ns + MARGIN_NS;

	rest->streak = rest->seen_ns >= start_ns ? rest->streak + 1 : 0;
	if (!rest->streak)
		rest->earned_ns -=
			sooner(rest->earned_ns, start_ns - rest->seen_ns);
	else if (rest->streak > 1 || outlasted)
		busy_ns = now_ns - rest->seen_ns;
	/* Work that gpubar finds at its start has been going on for a while. */
	if (start_ns == rest->started_ns) {
		rest->streak = 2;
		busy_ns = 3 * rest->interval_ns;
	}
	/* At a long interval the cap is higher, to reach the next tick. */
	rest->earned_ns = sooner(rest->earned_ns + part(EARNED_SHARE, busy_ns),
	                         later(MOST_EARNED_NS, 2 * rest->interval_ns));
}

void
rest_saw_load(struct rest *rest, uint64_t since_ns, uint64_t now_ns,
              double percent, bool is_momentary)
{
	uint64_t start_ns = later(since_ns, rest->woke_ns),
		 awake_ns = now_ns - start_ns;
	/* The time awake since a load was last read. */
	uint64_t unread_ns = later(
			 (uint64_t)(rest->awake_ns - rest->awake_at_load_ns),
			 awake_ns),
		 busy_ns;

	rest->awake_at_load_ns = rest->awake_ns;
	if (!(percent > 0)) {
		/* Work that woke the device and is over already was light. */
		rest->was_light |= percent >= 0 && !rest->seen_ns &&
		                   rest->facts.has_slept && rest->facts.awake;
		return;
	}
	/* The mean may span a sleep, so it is scaled to the time awake. */
	if (!is_momentary && unread_ns)
		percent *= (double)(now_ns - since_ns) / (double)unread_ns;
	busy_ns = part(at_most(100, percent) / 100,
	               is_momentary ? sooner(awake_ns, rest->interval_ns)
	                            : awake_ns);
	if (rest->seen_ns != now_ns)
		earn(rest, start_ns, now_ns, busy_ns);
	rest->worked_ns = later(rest->worked_ns,
	                        is_momentary ? now_ns : start_ns + busy_ns);
	/*
	 * A short burst is seldom caught by two momentary reads in a row, so
	 * work that both show is not light.
	 */
	rest->was_light =
		percent < LIGHT_PERCENT && !(is_momentary && rest->streak);
	rest->seen_ns = now_ns;
	rest->owed += !rest->owed;
	/* Work that outlasted a rest may go on: one more read will tell. */
	if (rest->has_rested && rest->streak)
		rest_follow_up(rest, rest->touched_ns);
}

static uint64_t
earned_until(const struct rest *rest)
{
	return rest->worked_ns + sooner(rest->earned_ns, MOST_EARNED_NS) +
	       JITTER_NS;
}

bool
rest_is_due(const struct rest *rest, uint64_t at_ns)
{
	uint64_t owed_until =
		rest->worked_ns + rest->earned_ns + JITTER_NS +
		part(rest->was_light ? 0.4 : 1, rest->facts.delay_ns);

	return !rest->facts.can_suspend || at_ns <= earned_until(rest) ||
	       (rest->owed && at_ns <= later(owed_until, rest->follow_ns));
}

/* A rest is whole seconds, so that it ends on a tick of the usual interval. */
static uint64_t
rest_length(const struct rest *rest)
{
	return ((rest->facts.longest_delay_ns + MARGIN_NS) / SECOND + 1) *
	       SECOND;
}

/* Whether a rest ends at `at_ns`: an idle device would have slept by then. */
static bool
ends_rest(const struct rest *rest, uint64_t at_ns)
{
	/* Another gpubar may have seen more work, and touched for longer. */
	uint64_t awake_ns =
		rest->seen_ns - sooner(rest->seen_ns, rest->woke_ns);
	uint64_t others_ns = later(
		later(earned_until(rest),
	              rest->seen_ns + sooner(MOST_EARNED_NS,
	                                     part(EARNED_SHARE, awake_ns))),
		rest->woke_ns + 2 * rest->facts.delay_ns);
	return at_ns % rest_length(rest) < LATE_NS &&
	       at_ns >= later(rest->touched_ns, others_ns) +
	                        rest->facts.longest_delay_ns + MARGIN_NS;
}

bool
rest_ask(struct rest *rest, uint64_t now_ns)
{
	if (!rest->facts.awake ||
	    !(rest_is_due(rest, now_ns) || ends_rest(rest, now_ns)))
		return false;
	rest->has_rested = !rest_is_due(rest, now_ns);
	rest->owed -= rest->owed > 0;
	rest->touched_ns = now_ns;
	return true;
}

bool
rest_goes_on(const struct rest *rest, uint64_t now_ns)
{
	return !rest->facts.can_suspend ||
	       now_ns + rest->interval_ns <= earned_until(rest);
}

uint64_t
rest_end(const struct rest *rest, uint64_t now_ns, uint64_t tick_ns)
{
	uint64_t end_ns = tick_ns - tick_ns % rest_length(rest);

	return rest->facts.awake && !rest_is_due(rest, tick_ns) &&
	                       end_ns > now_ns && ends_rest(rest, end_ns)
	               ? end_ns
	               : NEVER;
}

/*
 * Some reads touch a device: they restart its autosuspend timer. xe's fdinfo,
 * all of NVML, gpu_busy_percent, Intel's residency and most sensors do. Nothing
 * tells another copy's touch from work. So a touch must be paid for by work
 * that is known to have happened, and is timed from that work, not from the
 * tick that noticed it. Any number of copies then stop at the same moment.
 * The first row that matches holds:
 *
 *   asleep   Never touch, nor while it is on its way in or out.
 *   free     It cannot suspend anyway: touch.
 *   earned   Touch while it works, and then for 3/4 of the time that it
 *            worked, 5 s at most.
 *   owed     A wake, or a read that showed work, is owed one more read; an open
 *            or gpubar's start is owed two. They must come within a delay of
 *            what was earned, or within 0.4 of one if work filled under a fifth
 *            of the time awake. A read that left a question open is followed by
 *            one at the next tick.
 *   resting  Touch only once it has outlasted all that, and then on a multiple
 *            of the rest's length, so that all copies touch at once.
 */
#include "rest.h"

/* If work earned its whole length, a card could be up over twice as long. */
#define EARNED_SHARE 0.75
#define MOST_EARNED_NS (5 * SECOND)
#define LIGHT_PERCENT 20     /* of the time awake */
#define JITTER_NS (50 * MS)  /* of a tick */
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
	/* There is no work in the wait before a suspend. */
	rest->awake_ns += (int64_t)(facts.awake_ns -
	                            facts.suspends * facts.longest_delay_ns);
	if (rest->loaded_ns > rest->awake_ns)
		rest->loaded_ns = rest->awake_ns;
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

/* Adds to the time earned. Work in three reads running counts as unbroken. */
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
	/* At a long interval, enough to reach the next tick. */
	rest->earned_ns = sooner(rest->earned_ns + part(EARNED_SHARE, busy_ns),
	                         later(MOST_EARNED_NS, 2 * rest->interval_ns));
}

void
rest_saw_load(struct rest *rest, uint64_t since_ns, uint64_t now_ns,
              double percent, bool is_momentary)
{
	uint64_t start_ns = later(since_ns, rest->woke_ns),
		 awake_ns = now_ns - start_ns;
	uint64_t unread_ns = later((uint64_t)(rest->awake_ns - rest->loaded_ns),
	                           awake_ns),
		 busy_ns;

	rest->loaded_ns = rest->awake_ns;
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
	/* A short burst is seldom caught in the act twice running. */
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

static bool
ends_rest(const struct rest *rest, uint64_t at_ns)
{
	/* Another copy may know of more work, and have touched until then. */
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

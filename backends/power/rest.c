#include "rest.h"

#define UNKNOWN_DELAY_REST_NS (15 * SECOND)
#define LATE_NS (250 * MS) /* how late a wake-up still ends a rest */

void
rest_go_cold(struct rest *rest)
{
	rest->warm = false;
}

void
rest_saw_open(struct rest *rest)
{
	rest->owed = 2; /* a baseline and a sample */
}

void
rest_saw_work(struct rest *rest, uint64_t now_ns, bool by_touch)
{
	uint64_t interval_ns = rest->interval_ns;

	/*
	 * Copies with ticks this far apart could take turns at keeping a quick
	 * sleeper up after its work ends. They read it when rests end instead.
	 */
	if (by_touch && interval_ns > SECOND && interval_ns <= 3 * SECOND &&
	    rest->length_ns < 3 * interval_ns)
		return;
	rest->worked_ns = now_ns;
	if (by_touch && !rest->owed)
		rest->owed = 1;
}

bool
rest_is_resting(const struct rest *rest, uint64_t now_ns)
{
	return rest->length_ns && !rest->owed &&
	       (!rest->worked_ns || now_ns - rest->worked_ns >= SECOND);
}

/* Rests end on multiples of their length, so that all copies touch at once. */
static bool
ends_rest(const struct rest *rest, uint64_t at_ns)
{
	return at_ns % rest->length_ns < LATE_NS &&
	       at_ns + LATE_NS >= rest->touched_ns + rest->length_ns;
}

uint64_t
rest_end(const struct rest *rest, uint64_t now_ns, uint64_t tick_ns)
{
	uint64_t end_ns;

	if (!rest->warm || !rest_is_resting(rest, now_ns))
		return NEVER;
	end_ns = tick_ns - tick_ns % rest->length_ns;
	return end_ns > now_ns && ends_rest(rest, end_ns) ? end_ns : NEVER;
}

static uint64_t
rest_length(struct rest_facts facts)
{
	if (!facts.can_suspend)
		return 0;
	/* The kernel suspends up to a quarter later than the delay. */
	return isnan(facts.delay_ms)
	               ? UNKNOWN_DELAY_REST_NS
	               : 2 * (uint64_t)facts.delay_ms * MS + SECOND;
}

struct rest_answer
rest_ask(struct rest *rest, uint64_t now_ns, struct rest_facts facts,
         bool only_for_work)
{
	struct rest_answer answer = { .forget = true };

	if (!facts.awake) {
		rest->warm = false;
		return answer;
	}
	answer.forget = !rest->warm || facts.suspended_ms > rest->suspended_ms;
	rest->length_ns = rest_length(facts);
	rest->suspended_ms = facts.suspended_ms;
	rest->warm = true;
	if (answer.forget)
		rest_saw_open(rest);
	if (only_for_work)
		rest->owed = 0;
	answer.touch = !rest_is_resting(rest, now_ns) ||
	               (!only_for_work && ends_rest(rest, now_ns));
	if (answer.touch) {
		rest->owed -= rest->owed > 0;
		rest->touched_ns = now_ns;
	}
	return answer;
}

/*
 * The power policy, as tables. Each row is a story with one character for each
 * tick, and under it an x for each tick at which the device may be touched.
 */
#include "backends/power/rest.h"
#include "check.h"

#define START_NS (1400 * SECOND) /* a multiple of every rest */

struct story {
	unsigned delay_ms, interval_ms;
	/*
	 * z asleep      . awake and idle     ! cannot suspend     o opened
	 * # 100% work   - 5% work            S gpubar starts
	 * A device that wakes does so 0.3 s before the tick, or with < 0.9 s.
	 */
	const char *events, *touches;
};

static const char *
touches_of(const struct story *story)
{
	static char touches[80];
	struct rest rest = { .interval_ns = story->interval_ms * MS };
	uint64_t now_ns = START_NS, read_ns = now_ns - rest.interval_ns;
	bool was_asleep = false;
	double work_ns = 0;
	size_t i = 0;

	for (; story->events[i]; i++, now_ns += rest.interval_ns) {
		char event = story->events[i];
		struct rest_facts facts = {
			.awake = event != 'z',
			.can_suspend = event != '!',
			.suspends = event == 'z' && !was_asleep,
			.has_slept = was_asleep || event == 'z',
			.awake_ns = was_asleep ? (event == '<' ? 900 : 300) * MS
			                       : rest.interval_ns,
			.delay_ns = story->delay_ms * MS,
			.longest_delay_ns = story->delay_ms * MS * 5 / 4,
		};

		facts.awake_ns *= facts.awake;
		was_asleep = !facts.awake;
		work_ns += (event == '#'   ? 1
		            : event == '-' ? 0.05
		                           : 0) *
		           (double)facts.awake_ns;
		rest_update(&rest, now_ns, facts);
		if (event == 'S')
			rest_start(&rest, now_ns);
		if (event == 'o')
			rest_saw_use(&rest, now_ns - rest.interval_ns);
		touches[i] = rest_ask(&rest, now_ns) ? 'x' : ' ';
		if (touches[i] == ' ')
			continue;
		rest_saw_load(&rest, read_ns, now_ns,
		              100 * work_ns / (double)(now_ns - read_ns),
		              false);
		read_ns = now_ns;
		work_ns = 0;
	}
	touches[i] = '\0';
	return touches;
}

#define STORIES(name, ...)                                                     \
	static void name(void)                                                 \
	{                                                                      \
		static const struct story stories[] = { __VA_ARGS__ };         \
		for (size_t i = 0; i < LENGTH(stories); i++)                   \
			CHECK_TEXT(touches_of(&stories[i]),                    \
			           stories[i].touches);                        \
	}

/* clang-format off */
STORIES(a_sleeper_is_never_touched_and_a_free_device_always,
	{ 1000, 1000, "zzz!!!!zz",
	              "   xxxx  " })

STORIES(a_wake_earns_one_read_and_a_start_or_an_open_two,
	{ 5000, 1000, "z......z",
	              " x      " },
	{ 5000, 1000, "S...o...z",
	              "xx  xx   " })

STORIES(a_wake_that_is_no_longer_young_is_left_alone_after_light_work,
	{ 1000, 1000, "z<z-z<z#.z<z",
	              " x x   xx x " })

STORIES(work_earns_reads_in_proportion_and_five_seconds_at_most,
	{ 5000, 1000, "z#......",
	              " xx     " },
	{ 5000, 1000, "z#####.......",
	              " xxxxxxxx    " },
	{ 5000, 1000, "z############........",
	              " xxxxxxxxxxxxxxxxx   " })

STORIES(a_device_that_outlasts_a_rest_is_touched_on_its_multiples,
	{ 5000, 1000, "S......................",
	              "xx            x      x " },
	{ 1000, 1000, "S........",
	              "xx  x x x" })

STORIES(steady_light_work_comes_to_be_read_at_every_tick,
	{ 1000, 1000, "z-----------",
	              " x    xxxxxx" },
	{ 1000, 2000, "z-------",
	              " x xxxxx" })
/* clang-format on */

static void
a_rest_ends_between_ticks_only_for_a_device_that_is_awake(void)
{
	struct rest rest = { .interval_ns = 60 * SECOND };
	struct rest_facts facts = { true, true, .delay_ns = 5 * SECOND,
		                    .longest_delay_ns = 6250 * MS };

	rest_update(&rest, START_NS, facts);
	CHECK_EQ(rest_end(&rest, START_NS, START_NS + 60 * SECOND),
	         START_NS + 56 * SECOND);
	CHECK_EQ(rest_goes_on(&rest, START_NS), false);
	facts.awake = false;
	rest_update(&rest, START_NS, facts);
	CHECK_EQ(rest_end(&rest, START_NS, START_NS + 60 * SECOND) == NEVER,
	         true);
}

int
main(void)
{
	RUN(a_sleeper_is_never_touched_and_a_free_device_always);
	RUN(a_wake_earns_one_read_and_a_start_or_an_open_two);
	RUN(a_wake_that_is_no_longer_young_is_left_alone_after_light_work);
	RUN(work_earns_reads_in_proportion_and_five_seconds_at_most);
	RUN(a_device_that_outlasts_a_rest_is_touched_on_its_multiples);
	RUN(steady_light_work_comes_to_be_read_at_every_tick);
	RUN(a_rest_ends_between_ticks_only_for_a_device_that_is_awake);
	return 0;
}

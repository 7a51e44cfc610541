/*
 * The decision about the load, as tables. Each row is the evidence of one tick
 * and what is shown for it, and the rows of a table follow each other in time.
 */
#include "backends/estimate.h"
#include "check.h"

#define NONE UNKNOWN

enum {
	HIDDEN = 1 << 0,  /* some processes may not be inspected */
	MISSED = 1 << 1,  /* the source doubts its own count */
	TOUCHES = 1 << 2, /* the count is not free */
	RESTING = 1 << 3,
	EARLIER = 1 << 4, /* the read was of another span */
	WOKE = 1 << 5,
	SLEPT = 1 << 6, /* throughout */
	OUTLASTED = 1 << 7,
	FRESH = 1 << 8, /* nothing is remembered from the rows above */
};

struct row {
	double count, ceiling, guess, moment;
	unsigned flags;
	/* ~ for an estimate, the load, g if guessed, < and any ceiling. */
	const char *shown;
	double awake_share; /* 0 stands for 1 */
};

static const char *
shown(struct recall *recall, const struct row *row)
{
	static const struct doubt doubt = { "missed", "" };
	static char text[32];
	double share = row->awake_share > 0 ? row->awake_share : 1;
	struct evidence evidence = {
		.interval_ns = SECOND,
		.was_asleep = row->flags & SLEPT,
		.count = row->count,
		.shader_count = row->count,
		.doubt = row->flags & MISSED ? &doubt : NULL,
		.is_count_free = !(row->flags & TOUCHES),
		.may_be_hidden = row->flags & HIDDEN,
		.whole = { row->ceiling, row->moment,
		           isnan(row->ceiling)
		                   ? row->guess
		                   : row->ceiling * row->ceiling / 100,
		           row->guess, row->guess },
		.coverage = row->flags & RESTING   ? UNREAD
		            : row->flags & EARLIER ? OTHER_SPAN
		                                   : THIS_INTERVAL,
		.has_slept = row->flags & WOKE,
		.measured = UNKNOWN,
		.has_outlasted = row->flags & OUTLASTED,
		.read_share = row->flags & EARLIER ? 0.5 : share,
		.awake_share = share,
		.unexplained_share = share / 2,
	};
	struct load load = estimate(recall, &evidence);

	PRINT(text, "%s%.0f%s", load.doubt ? "~" : "", load.busy,
	      load.basis == GUESSED ? "g" : "");
	if (!isnan(load.at_most))
		APPEND(text, "<%.0f", load.at_most);
	return isnan(load.busy) ? "n/a" : text;
}

#define TABLE(name, ...)                                                       \
	static void name(void)                                                 \
	{                                                                      \
		static const struct row rows[] = { __VA_ARGS__ };              \
		struct recall recall = { 0 };                                  \
		for (size_t i = 0; i < LENGTH(rows); i++) {                    \
			if (rows[i].flags & FRESH)                             \
				recall = (struct recall){ 0 };                 \
			CHECK_TEXT(shown(&recall, &rows[i]), rows[i].shown);   \
		}                                                              \
	}

/* clang-format off */
/*      count ceiling guess moment */
TABLE(a_count_that_nothing_speaks_against_is_exact,
	{ 0,    NONE, NONE, NONE, SLEPT | HIDDEN,  "0", 0 },
	{ 2,    NONE, NONE, NONE, 0,               "2", 0 },
	{ 40,   NONE, NONE, NONE, HIDDEN,          "40", 0 },
	{ 2,    2.9,  NONE, NONE, HIDDEN | MISSED, "2", 0 },
	{ 11,   95,   NONE, NONE, HIDDEN,          "11", 0 },
	{ 26,   55,   30,   NONE, HIDDEN,          "26", 0 },
	{ 51,   100,  100,  NONE, HIDDEN,          "51", 0 },
	{ 0,    9,    0.8,  NONE, HIDDEN,          "0", 0 },
	{ 1,    80,   NONE, NONE, 0,               "1", 0 },
	{ 2,    NONE, 2,    2,    HIDDEN,          "2", 0 })

TABLE(a_guess_replaces_a_count_that_misses_most_of_the_work,
	{ 2,    80,   64,   NONE, HIDDEN,          "~64g<80", 0 },
	{ 15,   80,   64,   NONE, 0,               "~64g<80", 0 },
	{ 17,   80,   64,   NONE, HIDDEN,          "17", 0 },
	{ 4.5,  44,   19,   NONE, HIDDEN,          "4", 0 },
	{ 0,    12,   1.4,  NONE, HIDDEN,          "~1g<12", 0 },
	{ 40,   90,   81,   NONE, MISSED,          "~81g<90", 0 },
	{ 0,    NONE, 100,  NONE, WOKE,            "~30g", 0.3 })

TABLE(with_no_count_the_guess_needs_no_raised_clock,
	{ NONE, 50,   NONE, NONE, MISSED,          "~25g<50", 0 },
	{ NONE, NONE, 71,   71,   MISSED,          "~71g", 0 },
	{ NONE, NONE, NONE, NONE, MISSED,          "n/a", 0 })

TABLE(a_count_that_stays_is_marked_if_work_may_be_missing,
	{ 30,   60,   36,   NONE, MISSED,          "~30<60", 0 },
	{ 1,    80,   NONE, NONE, HIDDEN,          "~1<80", 0 },
	{ 0,    18,   NONE, NONE, HIDDEN,          "~0<18", 0 },
	{ 30,   95,   90,   NONE, HIDDEN,          "~30<95", 0 },
	{ 9,    NONE, NONE, NONE, HIDDEN,          "~9", 0 })

TABLE(time_that_is_booked_late_is_guessed_or_else_carried,
	{ 500,  100,  100,  NONE, 0,               "~100g<100", 0 },
	{ 66,   45,   20,   NONE, 0,               "~20g<45", 0 },
	{ 250,  NONE, NONE, NONE, 0,               "~100", 0 },
	{ 0,    NONE, NONE, NONE, 0,               "~100", 0 },
	{ 0,    NONE, NONE, NONE, 0,               "~50", 0 },
	{ 0,    NONE, NONE, NONE, 0,               "0", 0 },
	{ 100,  70,   NONE, NONE, 0,               "~70<70", 0 },
	{ 0,    70,   NONE, NONE, 0,               "~30<70", 0 },
	/* The GT sleeps, so the job is over. */
	{ 300,  100,  NONE, NONE, 0,               "~100<100", 0 },
	{ 0,    0,    NONE, NONE, 0,               "0", 0 })

TABLE(a_moment_must_stay_above_the_count_to_replace_it,
	{ 30,   NONE, 60,   60,   HIDDEN,          "30", 0 },
	{ 30,   NONE, 60,   60,   HIDDEN,          "30", 0 },
	{ 30,   NONE, 60,   60,   HIDDEN,          "30", 0 },
	{ 30,   NONE, 60,   60,   HIDDEN,          "30", 0 },
	{ 30,   NONE, 60,   60,   HIDDEN,          "30", 0 },
	{ 30,   NONE, 60,   60,   HIDDEN,          "~60g", 0 },
	{ 30,   NONE, 30,   30,   HIDDEN,          "30", 0 },
	/* It may belong to a burst that was counted a sample ago. */
	{ 12,   NONE, 60,   60,   HIDDEN,          "12", 0 })

TABLE(a_moment_of_hidden_work_marks_eight_samples,
	{ 12,   NONE, 12,   100,  HIDDEN,          "~12", 0 },
	{ 12,   NONE, 12,   12,   HIDDEN,          "~12", 0 },
	{ 12,   NONE, 12,   12,   HIDDEN,          "~12", 0 },
	{ 12,   NONE, 12,   12,   HIDDEN,          "~12", 0 },
	{ 12,   NONE, 12,   12,   HIDDEN,          "~12", 0 },
	{ 12,   NONE, 12,   12,   HIDDEN,          "~12", 0 },
	{ 12,   NONE, 12,   12,   HIDDEN,          "~12", 0 },
	{ 12,   NONE, 12,   12,   HIDDEN,          "~12", 0 },
	{ 12,   NONE, 12,   12,   HIDDEN,          "12", 0 })

TABLE(a_resting_device_coasts_at_its_last_rate,
	{ 40,   NONE, NONE, NONE, TOUCHES | WOKE,           "40", 0.5 },
	{ 40,   NONE, NONE, NONE, TOUCHES | RESTING,        "~80", 0 },
	{ 10,   NONE, NONE, NONE, TOUCHES | EARLIER,        "~20", 0 },
	{ 10,   NONE, NONE, NONE, TOUCHES | RESTING,        "~10", 0.5 },
	/* An unread wake is like the last one at its busiest, or else full. */
	{ NONE, NONE, NONE, NONE, TOUCHES | RESTING | WOKE, "~40", 0.5 },
	{ NONE, NONE, NONE, NONE, TOUCHES | RESTING | WOKE | FRESH, "~25", 0.5 })

TABLE(a_device_that_outlasts_its_rests_coasts_at_the_mean_of_their_ends,
	{ 90,   NONE, NONE, NONE, TOUCHES | OUTLASTED, "90", 0 },
	{ 0,    NONE, NONE, NONE, TOUCHES,             "0", 0 },
	{ 0,    NONE, NONE, NONE, TOUCHES | RESTING,   "~0", 0 },
	{ 0,    NONE, NONE, NONE, TOUCHES | OUTLASTED, "0", 0 },
	{ 0,    NONE, NONE, NONE, TOUCHES | RESTING,   "~45", 0 },
	{ 0,    NONE, NONE, NONE, TOUCHES | WOKE,      "0", 0 },
	{ 0,    NONE, NONE, NONE, TOUCHES | RESTING,   "~0", 0 })

TABLE(beside_a_free_count_only_the_hidden_work_coasts,
	{ 2,    NONE, 90,   90,   HIDDEN,                  "~90g", 0 },
	{ 2,    NONE, NONE, NONE, HIDDEN | RESTING,        "~90g", 0 },
	{ 40,   NONE, 40,   40,   HIDDEN,                  "~40", 0 },
	{ 20,   NONE, NONE, NONE, RESTING,                 "20", 0 },
	{ 2,    NONE, NONE, NONE, HIDDEN | RESTING | FRESH, "~2", 0 },
	{ 12,   NONE, NONE, NONE, RESTING | WOKE,          "12", 0 },
	{ 0,    NONE, NONE, NONE, RESTING | WOKE,          "~50g", 0 })
/* clang-format on */

/* The ticks until xe's PMU is opened or closed; 99 if it never is. */
static int
ticks_until_switch(struct recall *recall, double count, double guess,
                   double measured)
{
	struct evidence evidence = {
		.interval_ns = SECOND,
		.count = count,
		.may_be_hidden = true,
		.measured = measured,
		.whole = { 100, UNKNOWN, guess, guess, guess },
		.read_share = 1,
		.awake_share = 1,
	};
	int ticks = 1;

	while (ticks < 99 && is_worth_measuring(recall, &evidence,
	                                        estimate(recall, &evidence)) !=
	                             isnan(measured))
		ticks++;
	return ticks;
}

static void
the_pmu_is_open_only_for_work_that_the_count_misses(void)
{
	struct recall recall = { 0 };

	CHECK_EQ(ticks_until_switch(&recall, 0, 9, NONE), 99);
	CHECK_EQ(ticks_until_switch(&recall, 80, 90, NONE), 99);
	CHECK_EQ(ticks_until_switch(&recall, 2, 90, NONE), 1);
	CHECK_EQ(ticks_until_switch(&recall, 2, 90, 60), 99);
	CHECK_EQ(ticks_until_switch(&recall, 59, 90, 60), 5);
	CHECK_EQ(ticks_until_switch(&recall, 2, 90, 9), 1);
}

static void
each_open_in_vain_doubles_the_pause_before_the_next(void)
{
	static const int pauses[] = { 1, 4, 8, 16, 32, 64, 64 };
	struct recall recall = { 0 };

	for (size_t i = 0; i < LENGTH(pauses); i++) {
		CHECK_EQ(ticks_until_switch(&recall, 0, 90, NONE), pauses[i]);
		CHECK_EQ(ticks_until_switch(&recall, 0, 90, 0), 1);
	}
}

int
main(void)
{
	RUN(a_count_that_nothing_speaks_against_is_exact);
	RUN(a_guess_replaces_a_count_that_misses_most_of_the_work);
	RUN(with_no_count_the_guess_needs_no_raised_clock);
	RUN(a_count_that_stays_is_marked_if_work_may_be_missing);
	RUN(time_that_is_booked_late_is_guessed_or_else_carried);
	RUN(a_moment_must_stay_above_the_count_to_replace_it);
	RUN(a_moment_of_hidden_work_marks_eight_samples);
	RUN(a_resting_device_coasts_at_its_last_rate);
	RUN(a_device_that_outlasts_its_rests_coasts_at_the_mean_of_their_ends);
	RUN(beside_a_free_count_only_the_hidden_work_coasts);
	RUN(the_pmu_is_open_only_for_work_that_the_count_misses);
	RUN(each_open_in_vain_doubles_the_pause_before_the_next);
	return 0;
}

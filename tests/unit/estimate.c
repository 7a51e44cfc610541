/*
 * The decision about the load, and amdgpu's gaps, as tables. Each row is one
 * tick and what is shown for it. The rows of a table follow each other in time.
 */
#include "backends/estimate.h"
#include "backends/sources/amdgpu_gap.h"
#include "check.h"

#define NONE UNKNOWN

enum {
	HIDDEN = 1 << 0,  /* some processes may not be inspected */
	MISSED = 1 << 1,  /* the source doubts its own load */
	TOUCHES = 1 << 2, /* reading the primary source is a touch */
	RESTING = 1 << 3,
	LONGER = 1 << 4, /* the read covers a rest too, and half of it asleep */
	SLEPT = 1 << 5,  /* throughout */
};

struct row {
	double primary, ceiling, guess;
	enum finding finding;
	unsigned flags;
	/* ~ for an estimate, the load, g if guessed, < and any ceiling. */
	const char *shown;
	double awake_share; /* 0 stands for 1 */
};

static const char *
shown(struct history *history, const struct row *row)
{
	static const struct doubt doubt = { "missed", "" };
	static struct reading primary, wide;
	static char text[32];
	struct evidence evidence = {
		.from_ns = 9 * SECOND,
		.to_ns = 10 * SECOND,
		.awake_share = row->awake_share > 0 ? row->awake_share : 1,
		.was_asleep = row->flags & SLEPT,
		.may_be_hidden = row->flags & HIDDEN,
		.primary = &primary,
		.device_wide = &wide,
		.only_device_wide_rests = !(row->flags & TOUCHES),
	};
	struct load load;

	reading_clear(&wide);
	wide.from_ns = row->flags & (RESTING | LONGER) ? SECOND : 9 * SECOND;
	wide.to_ns = row->flags & RESTING ? 2 * SECOND : 10 * SECOND;
	wide.awake_share = row->flags & LONGER ? 0.5 : evidence.awake_share;
	primary = wide;
	if (!(row->flags & TOUCHES))
		primary.from_ns = evidence.from_ns,
		primary.to_ns = evidence.to_ns;
	primary.unclamped = row->primary;
	primary.value[VALUE_BUSY] = at_most(100, row->primary);
	primary.doubt = row->flags & MISSED ? &doubt : NULL;
	wide.ceiling = row->ceiling;
	wide.finding = row->finding;
	wide.value[VALUE_BUSY] = row->guess;

	load = estimate(history, &evidence);
	PRINT(text, "%s%.0f%s", load.doubt ? "~" : "", load.busy,
	      load.basis == FROM_GUESS ? "g" : "");
	if (!isnan(load.at_most))
		APPEND(text, "<%.0f", load.at_most);
	return isnan(load.busy) ? "n/a" : text;
}

#define TABLE(name, ...)                                                       \
	static void name(void)                                                 \
	{                                                                      \
		static const struct row rows[] = { __VA_ARGS__ };              \
		struct history history = { 0 };                                \
		for (size_t i = 0; i < LENGTH(rows); i++)                      \
			CHECK_TEXT(shown(&history, &rows[i]), rows[i].shown);  \
	}

/* clang-format off */
/*    primary ceiling guess */
TABLE(a_primary_load_that_nothing_speaks_against_is_exact,
	{ 0,    NONE, NONE, UNCHECKED, SLEPT | HIDDEN,  "0", 0 },
	{ 2,    NONE, NONE, UNCHECKED, 0,               "2", 0 },
	{ 40,   NONE, NONE, UNCHECKED, HIDDEN,          "40", 0 },
	{ 2,    2.9,  NONE, CLEARED,   HIDDEN | MISSED, "2", 0 },
	{ 2,    NONE, NONE, CLEARED,   HIDDEN,          "2", 0 },
	{ 26,   55,   30,   CLEARED,   HIDDEN,          "26", 0 })

TABLE(work_that_is_guessed_or_measured_replaces_the_primary_load,
	{ 2,    80,   64,   GUESSED,   HIDDEN,          "~64g<80", 0 },
	{ 90,   NONE, 40,   GUESSED,   HIDDEN,          "~90g", 0 },
	{ NONE, 50,   25,   GUESSED,   MISSED,          "~25g<50", 0 },
	{ 0,    NONE, 100,  GUESSED,   HIDDEN,          "~30g", 0.3 },
	{ 2,    100,  55,   MEASURED,  HIDDEN,          "55", 0 },
	{ NONE, NONE, NONE, UNCHECKED, MISSED,          "n/a", 0 })

TABLE(a_primary_load_that_stands_is_marked_if_work_may_be_missing,
	{ 30,   60,   36,   CLEARED,   MISSED,          "~30<60", 0 },
	{ 30,   95,   90,   SUSPECTED, HIDDEN,          "~30<95", 0 },
	{ 9,    NONE, NONE, UNCHECKED, HIDDEN,          "~9", 0 })

TABLE(time_that_is_booked_late_is_guessed_or_else_carried,
	{ 500,  100,  100,  CLEARED,   0,               "~100g<100", 0 },
	{ 66,   45,   20,   CLEARED,   0,               "~20g<45", 0 },
	{ 250,  NONE, NONE, UNCHECKED, 0,               "~100", 0 },
	{ 0,    NONE, NONE, UNCHECKED, 0,               "~100", 0 },
	{ 0,    NONE, NONE, UNCHECKED, 0,               "~50", 0 },
	{ 0,    NONE, NONE, UNCHECKED, 0,               "0", 0 },
	{ 100,  70,   NONE, CLEARED,   0,               "~70<70", 0 },
	{ 0,    70,   NONE, CLEARED,   0,               "~30<70", 0 },
	/* The GT sleeps, so the job is over. */
	{ 300,  100,  NONE, CLEARED,   0,               "~100<100", 0 },
	{ 0,    0,    NONE, CLEARED,   0,               "0", 0 })

TABLE(a_resting_device_shows_its_last_rate_for_the_time_awake,
	{ 40,   NONE, NONE, UNCHECKED, TOUCHES,           "40", 0.5 },
	{ 40,   NONE, NONE, UNCHECKED, TOUCHES | RESTING, "~80", 0 },
	{ 10,   NONE, NONE, UNCHECKED, TOUCHES | LONGER,  "~20", 0 },
	{ 10,   NONE, NONE, UNCHECKED, TOUCHES | RESTING, "~10", 0.5 },
	{ 0,    NONE, NONE, UNCHECKED, TOUCHES,           "0", 0 },
	{ 0,    NONE, NONE, UNCHECKED, TOUCHES | RESTING, "~0", 0 })

TABLE(a_primary_load_that_touches_nothing_is_the_floor_during_a_rest,
	{ 2,    NONE, 60,   GUESSED,   HIDDEN,           "~60g", 0 },
	{ 2,    NONE, 60,   GUESSED,   HIDDEN | RESTING, "~60g", 0 },
	{ 70,   NONE, 60,   GUESSED,   HIDDEN | RESTING, "~70", 0 },
	{ 40,   NONE, NONE, CLEARED,   HIDDEN,           "40", 0 },
	{ 20,   NONE, NONE, CLEARED,   HIDDEN | RESTING, "~20", 0 },
	{ 20,   NONE, NONE, CLEARED,   RESTING,          "20", 0 })
/* clang-format on */

/*
 * Takes pairs like 25/80 of the visible work and the firmware's figure, after a
 * first read of `baseline`. Gives each line, with + if more reads are then
 * wanted.
 */
static const char *
weighed(double baseline, const char *pairs)
{
	static char lines[256];
	struct gap gap = { 0 };
	double load;

	lines[0] = '\0';
	gap_weigh(&gap, (struct gap_sample){ baseline, .visible = UNKNOWN },
	          &load);
	for (char *end; *pairs; pairs = end) {
		struct gap_sample sample = { .is_mean = gap.ticks_to_measure,
			                     .now_ns = gap.now_ns + SECOND };
		enum finding finding;

		load = sample.visible = strtod(pairs, &end);
		sample.measure = strtod(end + 1, &end);
		finding = gap_weigh(&gap, sample, &load);
		APPEND(lines, " %s%.0f%s", finding == CLEARED ? "" : "~", load,
		       gap.ticks_to_measure ? "+" : "");
	}
	return lines + 1;
}

static void
a_gap_that_lasts_is_hidden_work_until_it_closes(void)
{
	CHECK_TEXT(weighed(25, "25/100 25/80 25/70 25/90 25/25 25/25 25/25"),
	           "25+ ~25+ ~80+ ~80+ 25+ 25+ 25");
	CHECK_TEXT(weighed(30, "30/55 30/55 30/55 30/55"), "30+ 30+ 30+ ~55+");
	CHECK_TEXT(weighed(90, "2/90 2/90"), "~90+ ~90+");
}

static void
the_lighter_the_visible_work_the_smaller_the_gap_that_counts(void)
{
	CHECK_TEXT(weighed(0, "0/12 0/12 0/12 0/0"), "0 ~0+ ~12+ ~0+");
	CHECK_TEXT(weighed(0, "0/4 0/4 0/4 0/4"), "0 0 0 0");
	CHECK_TEXT(weighed(9, "9/21 9/21 9/21 9/21"), "9 9+ 9+ ~21+");
	CHECK_TEXT(weighed(9, "9/18 9/18 9/18 9/18"), "9 9 9 9");
	CHECK_TEXT(weighed(15, "15/27 15/27 15/27 15/27"), "15 15 15 15");
	CHECK_TEXT(weighed(15, "15/32 15/32 15/32 15/32"), "15 15+ 15+ ~32+");
}

static void
a_stray_read_marks_one_line(void)
{
	CHECK_TEXT(weighed(0, "1/0 1/100 1/0 1/10 1/0 1/0"), "1 ~1+ 1+ 1+ 1 1");
	CHECK_TEXT(weighed(100, "1/0 1/0"), "1 1");
}

static void
the_trail_of_ones_own_job_is_no_hidden_work(void)
{
	CHECK_TEXT(weighed(95, "95/95 0/35 0/13 0/5 0/2"), "95 0 0 0 0");
}

static void
ones_own_work_on_a_chip_of_0_or_100_is_not_marked(void)
{
	CHECK_TEXT(weighed(100, "50/100 50/70 50/40 50/50 50/30 50/0"),
	           "50+ 50+ 50+ 50+ 50 50");
}

int
main(void)
{
	RUN(a_primary_load_that_nothing_speaks_against_is_exact);
	RUN(work_that_is_guessed_or_measured_replaces_the_primary_load);
	RUN(a_primary_load_that_stands_is_marked_if_work_may_be_missing);
	RUN(time_that_is_booked_late_is_guessed_or_else_carried);
	RUN(a_resting_device_shows_its_last_rate_for_the_time_awake);
	RUN(a_primary_load_that_touches_nothing_is_the_floor_during_a_rest);
	RUN(a_gap_that_lasts_is_hidden_work_until_it_closes);
	RUN(the_lighter_the_visible_work_the_smaller_the_gap_that_counts);
	RUN(a_stray_read_marks_one_line);
	RUN(the_trail_of_ones_own_job_is_no_hidden_work);
	RUN(ones_own_work_on_a_chip_of_0_or_100_is_not_marked);
	return 0;
}

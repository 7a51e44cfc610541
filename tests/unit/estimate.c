/*
 * The decision about the load, as tables. Each row is one tick and what is
 * shown for it. The rows of a table follow each other in time.
 */
#include "backends/estimate.h"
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

int
main(void)
{
	RUN(a_primary_load_that_nothing_speaks_against_is_exact);
	RUN(work_that_is_guessed_or_measured_replaces_the_primary_load);
	RUN(a_primary_load_that_stands_is_marked_if_work_may_be_missing);
	RUN(time_that_is_booked_late_is_guessed_or_else_carried);
	RUN(a_resting_device_shows_its_last_rate_for_the_time_awake);
	RUN(a_primary_load_that_touches_nothing_is_the_floor_during_a_rest);
	return 0;
}

/* When the figure of amdgpu's firmware is taken for hidden work. */
#include "backends/sources/amdgpu_gap.h"
#include "check.h"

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
	RUN(a_gap_that_lasts_is_hidden_work_until_it_closes);
	RUN(the_lighter_the_visible_work_the_smaller_the_gap_that_counts);
	RUN(a_stray_read_marks_one_line);
	RUN(the_trail_of_ones_own_job_is_no_hidden_work);
	RUN(ones_own_work_on_a_chip_of_0_or_100_is_not_marked);
	return 0;
}

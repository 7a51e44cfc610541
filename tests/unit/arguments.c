/* The arguments of options. */
#include "cli/arguments.h"
#include "check.h"

static double
interval_ms(const char *text)
{
	uint64_t ns;

	return parse_interval(text, &ns) ? (double)ns / 1e6 : UNKNOWN;
}

static void
intervals_are_read_as_people_type_them(void)
{
	static const char *const halves[] = { "0.5",   "0,5",    ".5",
		                              "500ms", "500 MS", " 0.5 s",
		                              "0.5sec" };
	static const char *const wrong[] = { "",      ".",    "s",   "-1",
		                             "0",     "49ms", "61",  "61m",
		                             "1e3",   "0x10", "nan", "inf",
		                             "1.2.3", "2x" };

	for (size_t i = 0; i < LENGTH(halves); i++)
		CHECK_EQ(interval_ms(halves[i]), 500);
	for (size_t i = 0; i < LENGTH(wrong); i++)
		CHECK_EQ(interval_ms(wrong[i]), UNKNOWN);
	CHECK_EQ(interval_ms("0.05"), 50);
	CHECK_EQ(interval_ms("60"), 60000);
	CHECK_EQ(interval_ms("1m"), 60000);
	CHECK_EQ(interval_ms("1h"), 3600000);
}

int
main(void)
{
	RUN(intervals_are_read_as_people_type_them);
	return 0;
}

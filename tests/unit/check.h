/* The harness of the C tests. Results are lines for tally, in lib.sh. */
#ifndef CHECK_H
#define CHECK_H

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"

#define CHECK_EQ(actual, expected)                                             \
	check_number(__LINE__, (double)(actual), (double)(expected))
#define CHECK_TEXT(actual, expected) check_text(__LINE__, actual, expected)
#define RUN(test) run_test(#test, test)

static bool has_checked, has_failed;
static const char *skip_reason;

/* UNKNOWN equals itself here. */
static inline void
check_number(int line, double actual, double expected)
{
	has_checked = true;
	if (isnan(expected)
	            ? isnan(actual)
	            : actual - expected < 1e-6 && expected - actual < 1e-6)
		return;
	printf("       line %d: expected %.15g, got %.15g\n", line, expected,
	       actual);
	has_failed = true;
}

static inline void
check_text(int line, const char *actual, const char *expected)
{
	has_checked = true;
	if (!strcmp(actual, expected))
		return;
	printf("       line %d: expected '%s', got '%s'\n", line, expected,
	       actual);
	has_failed = true;
}

/* With $PICK, runs the test only if that is part of its name or its title. */
static inline void
run_test(const char *name, void (*test)(void))
{
	const char *pattern = getenv("PICK");
	char title[256];

	PRINT(title, "%s: %s", program_invocation_short_name, name);
	for (char *at = title; (at = strchr(at, '_'));)
		*at = ' ';
	if (pattern && !strstr(name, pattern) && !strstr(title, pattern))
		return;
	has_checked = has_failed = false;
	skip_reason = NULL;
	test();
	if (skip_reason && !has_failed)
		printf("skip %s (%s)\n", title, skip_reason);
	else
		printf("%s %s\n", has_failed || !has_checked ? "FAIL" : "ok  ",
		       title);
	fflush(stdout);
}

/* From 0 to `limit` - 1, and the same on every machine. */
static inline unsigned
random_below(unsigned limit)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005U + 1442695040888963407U;
	return (unsigned)(state >> 33) % limit;
}

#endif

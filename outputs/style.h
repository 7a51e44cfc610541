/* What the options say about printing. */
#pragma once

#include "snapshot.h"

/* The classes for styling, mildest first. */
enum level {
	LEVEL_ASLEEP,
	LEVEL_UNKNOWN,
	LEVEL_IDLE,
	LEVEL_NORMAL,
	LEVEL_WARNING,
	LEVEL_CRITICAL,
	LEVEL_COUNT,
};

static const char *const level_names[LEVEL_COUNT] = {
	"asleep", "unknown", "idle", "normal", "warning", "critical",
};

enum limit { LIMIT_BUSY, LIMIT_TEMP, LIMIT_MEM, LIMIT_COUNT };

static const enum value limited_values[LIMIT_COUNT] = { VALUE_BUSY, VALUE_TEMP,
	                                                VALUE_MEM_PERCENT };

enum format_role {
	MAIN_FORMAT,
	OTHER_FORMAT,
	IDLE_FORMAT,
	ASLEEP_FORMAT,
	NARROW_FORMAT,
	TOOLTIP_FORMAT,
	FORMAT_COUNT,
};

struct style {
	const struct output *bar; /* from -o; the formats are in its markup */
	const struct output *output; /* the same, unless --list or the like */
	const char *formats[FORMAT_COUNT]; /* NULL where none is set */
	double warning[LIMIT_COUNT], critical[LIMIT_COUNT]; /* or NAN */
	char colors[LEVEL_COUNT][sizeof("#rrggbb")];
	bool all, every;
};

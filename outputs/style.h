/* What the options say about printing. */
#pragma once

#include "base/snapshot.h"

#define COLOR_SIZE sizeof("#rrggbbaa")

/* The classes for styling, mildest first. */
enum level {
	LEVEL_ASLEEP,
	LEVEL_UNKNOWN,
	LEVEL_IDLE,
	LEVEL_NORMAL,
	LEVEL_WARNING,
	LEVEL_CRITICAL,
	LEVEL_COUNT,
	LEVEL_NONE = LEVEL_COUNT, /* it has no colour */
};

static const char *const level_names[LEVEL_COUNT + 1] = {
	"asleep", "unknown", "idle", "normal", "warning", "critical",
};

enum format_role {
	MAIN_FORMAT,
	OTHER_FORMAT,
	IDLE_FORMAT,
	ASLEEP_FORMAT,
	NARROW_FORMAT,
	TOOLTIP_FORMAT,
	FORMAT_COUNT,
};

/* What the clicks and the wheel have chosen. */
struct switches {
	bool toggled;         /* the format is that of -F */
	char pinned[ID_SIZE]; /* a device's id, or "" */
	int steps;            /* wheel steps that wait for the next snapshot */
	bool has_stepped; /* the wheel was used, so NPUs are read for it too */
	bool is_untold;   /* other copies have yet to hear of a change */
	uint64_t changed_ns;
};

struct style {
	const struct output *bar; /* from -o; the formats are in its markup */
	const struct output *output; /* the same, unless --list or the like */
	const char *formats[FORMAT_COUNT]; /* NULL where none is set */
	struct limits limits[VALUE_COUNT]; /* they decide the line's class */
	char colors[LEVEL_NONE + 1][COLOR_SIZE];
	const char *separator;
	enum value percentage; /* what the key `percentage` follows */
	int signal;            /* the first of --signal's three; 0 for none */
	uint64_t interval_ns;
	bool all, total, every;
	bool has_classes; /* the output shows classes, by name or colour */
	/* Whether the command line has these options. */
	bool names_devices, names_separator, names_percentage;
	bool names_colors; /* by -w, -c or --color */
};

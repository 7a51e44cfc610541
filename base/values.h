/* All that a format can name, and all that is measured: one row for each. */
#pragma once

#include "util.h"

enum value {
	/* What is measured of a device: each a double, NAN if unknown. */
	VALUE_BUSY,
	VALUE_ENGINE, /* the index of the busiest engine */
	VALUE_RENDER, /* the four classes of engine, then the two directions */
	VALUE_COMPUTE,
	VALUE_VIDEO,
	VALUE_COPY,
	VALUE_ENCODE,
	VALUE_DECODE,
	VALUE_MEM,
	VALUE_MEM_TOTAL,
	VALUE_MEM_PERCENT,
	VALUE_MEM_FREE,
	VALUE_MEM_BUSY,
	VALUE_FREQ,
	VALUE_FREQ_MAX,
	VALUE_MEM_FREQ,
	VALUE_MEM_FREQ_MAX,
	VALUE_TEMP,
	VALUE_TEMP_LIMIT,
	VALUE_JUNCTION,
	VALUE_JUNCTION_LIMIT,
	VALUE_MEM_TEMP,
	VALUE_MEM_TEMP_LIMIT,
	VALUE_POWER,
	VALUE_POWER_LIMIT,
	VALUE_FAN,
	VALUE_FAN_MAX,
	VALUE_FAN_PERCENT,
	VALUE_THROTTLE, /* a set of enum throttle */
	VALUE_PSTATE,
	VALUE_AWAKE, /* unknown unless the device is awake, and can sleep */
	VALUE_COUNT,
	/* What the outputs take from elsewhere in the snapshot. */
	SHOW_TOP_BUSY = VALUE_COUNT,
	SHOW_TOP,
	SHOW_MEM_TOP,
	SHOW_HOLDERS,
	SHOW_GRAPH,
	SHOW_BAR,
	SHOW_LABEL,
	SHOW_PIN,
	SHOW_NAME,
	SHOW_VENDOR,
	SHOW_DRIVER,
	SHOW_ENGINES,
	SHOW_PROCESSES,
	SHOW_DETAILS,
	ROW_COUNT,
};

/* Types before STRING are numbers. Clocks are in MHz, temperatures in °C. */
enum type {
	LOAD,
	PERCENT,
	BYTES,
	CLOCK,
	DEGREES,
	WATTS,
	RPM,
	SECONDS,
	STRING,
	GRAPH,
	GAUGE,
	TABLE
};

/* Where the warning and critical classes start. UNKNOWN where none is set. */
struct limits {
	double warning, critical;
};

/* NOLINTNEXTLINE(*.Padding): the order is that of the columns in values.c */
struct value_row {
	const char *name; /* as a placeholder; NULL if it is none */
	enum type type;
	/* The plausible range. A dead sensor reads 0 or all ones. */
	double least, most;
	const char *key;   /* in JSON, or NULL */
	const char *label; /* among the tooltip's sensors, or NULL */
	/* The value that tops its range, and a fallback number; 0 for none. */
	enum value top;
	double usual_top;
	/*
	 * The default limits, in percent of the top; or if negative, that far
	 * below the top. 0 for none.
	 */
	struct limits levels;
};

extern const struct value_row values[ROW_COUNT];

/* The wants: a bit for each value that the output uses. No other is read. */
#define WANT(value) (UINT64_C(1) << (value))
#define WANT_PROCESSES WANT(SHOW_PROCESSES)
#define WANT_NAME WANT(SHOW_NAME)
#define WANT_HOLDERS WANT(SHOW_HOLDERS)
#define WANT_NPUS WANT(ROW_COUNT)       /* even those that -d does not name */
#define WANT_ADVICE WANT(ROW_COUNT + 1) /* the verdicts that --list prints */
#define WANT_TRACE WANT(ROW_COUNT + 2)  /* the log of reads, for --report */
#define WANT_HEAT WANT(ROW_COUNT + 3)   /* own temperatures and their limits */
#define WANT_MEMORY                                                            \
	(WANT(VALUE_MEM) | WANT(VALUE_MEM_TOTAL) | WANT(VALUE_MEM_PERCENT) |   \
	 WANT(VALUE_MEM_FREE))
/* Every want of a value, except two maximums that only a gauge needs. */
#define WANT_EVERYTHING                                                        \
	((WANT(VALUE_COUNT) - 1 - WANT(VALUE_MEM_FREQ_MAX) -                   \
	  WANT(VALUE_FAN_MAX)) |                                               \
	 WANT_PROCESSES | WANT_HOLDERS | WANT_NAME | WANT_NPUS)

/* The placeholder of that name; ROW_COUNT if there is none. */
enum value value_find(const char *name, size_t length);
/* The wants that are needed to show the value. */
uint64_t value_wants(enum value value);
/* "" where it has none, or where the unit depends on the size. */
const char *value_unit(enum value value);
/* The number, or UNKNOWN if no working hardware gives it. */
double value_if_possible(enum value value, double number);
/* Makes each of a device's values unknown. */
void values_clear(double value[VALUE_COUNT]);

/* What an output is. Each file in bars/ makes one. */
#pragma once

#include "outputs/format/line.h"

#define LONGEST_INPUT ((size_t)1 << 20)
/* All but two limits, which only a gauge needs. */
#define WANT_EVERYTHING                                                        \
	((WANT(VALUE_COUNT) - 1 - WANT(VALUE_MEM_FREQ_MAX) -                   \
	  WANT(VALUE_FAN_MAX)) |                                               \
	 WANT_PROCESSES | WANT_HOLDERS | WANT_NAME | WANT_NPUS)

enum output_flag {
	IS_BAR = 1 << 0,        /* it gets only changes, and no error */
	LISTS_DEVICES = 1 << 1, /* so with none it has nothing to print */
	ENDS_WITH_INPUT = 1 << 2,
	HAS_TOOLTIP = 1 << 3,
	COLORS_IN_LINE = 1 << 4, /* it has no other place for the class */
};

/* What input asks for. */
struct response {
	bool redraws, toggles;
	int steps; /* through the devices */
};

/* `state` is `size` zeroed bytes. With no render, the line is printed. */
struct output {
	const char *name;  /* as -o takes it, or its own option with the -- */
	const char *alias; /* another name, or NULL */
	enum markup markup;
	unsigned flags;
	size_t size;
	uint64_t samples; /* that it ends after, unless 0 */
	size_t longest;   /* line that the bar takes, in bytes; 0 for any */
	uint64_t draws_every_ns; /* if the bar does not draw at each line */
	uint64_t least_gap_ns; /* between two lines, unless --every is given */
	uint64_t wants; /* unless 0, what is read whatever the formats use */
	/* Adds one update, less its newline; and what goes before the first. */
	void (*render)(void *state, struct text *line,
	               const struct layout *layout);
	void (*header)(void *state, struct text *line);
	table_writer
		*put_table; /* for {engines} and {processes} in its tooltip */
	bool (*takes_input)(void);
	/* A length of 0 is the end of the input. */
	struct response (*feed)(void *state, const char *bytes, size_t length);
	/* How long the first line should wait for more input. */
	uint64_t (*patience_ns)(const void *state);
};

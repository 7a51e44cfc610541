/*
 * The interface of an output. Outputs are made by the files in bars/ and
 * dumps/, and those that are only a line of text by rows in table.c.
 */
#pragma once

#include "outputs/format/line.h"

#define LONGEST_INPUT ((size_t)1 << 20)

enum output_flag {
	IS_BAR = 1 << 0,        /* gets only changes; errors go in the line */
	LISTS_DEVICES = 1 << 1, /* so it prints nothing if there is none */
	ENDS_WITH_INPUT = 1 << 2,
	HAS_TOOLTIP = 1 << 3,
	COLORS_IN_LINE = 1 << 4, /* colour tags in the line show the class */
	HAS_CLASSES = 1 << 5,    /* though it is no bar */
};

/* What the input on stdin, such as a click, asks for. */
struct response {
	bool redraws, toggles;
	int steps; /* of the wheel, through the devices */
};

/* `state` starts as `size` zeroed bytes. A NULL `render` means line_render. */
struct output {
	const char *name;  /* as -o takes it, or its own option with the -- */
	const char *alias; /* another name, or NULL */
	enum markup markup;
	unsigned flags;
	size_t size;
	uint64_t samples; /* gpubar exits after this many, unless 0 */
	size_t longest;   /* the bar's longest line, in bytes; 0 for any */
	uint64_t draws_every_ns; /* the bar's own redraw period, if any */
	uint64_t least_gap_ns; /* between two lines, unless --every is given */
	uint64_t wants;        /* besides those of the formats */
	const char *tooltip;   /* the format to use if -t gives none; or NULL */
	/* `render` adds an update, less its newline; `header` goes first. */
	void (*render)(void *state, struct text *line,
	               const struct layout *layout);
	void (*header)(void *state, struct text *line);
	bool (*takes_input)(void);
	/* Takes bytes from stdin. A length of 0 is the end of the input. */
	struct response (*feed)(void *state, const char *bytes, size_t length);
	/* How long the first line should wait for more input. */
	uint64_t (*patience_ns)(const void *state);
};

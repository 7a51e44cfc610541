/* The outputs, as the command line and the main loop see them. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include "gpubar.h"
#include "text.h"

#define OUTPUT_COUNT 9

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

enum limit { LIMIT_BUSY, LIMIT_TEMP, LIMIT_MEM, LIMIT_COUNT };

enum format_role {
	MAIN_FORMAT,
	OTHER_FORMAT,
	IDLE_FORMAT,
	ASLEEP_FORMAT,
	NARROW_FORMAT,
	TOOLTIP_FORMAT,
	FORMAT_COUNT,
};

struct view;

struct output {
	const char *name;
	/* Adds one update to `line`, less its newline. */
	void (*render)(struct text *line, const struct view *view);
	enum markup markup;
	bool is_bar;
	size_t longest; /* line that the bar takes, in bytes; 0 for any */
	const char *color_start, *color_end, *color_reset;
};

struct style {
	const struct output *output;
	const char *formats[FORMAT_COUNT]; /* NULL where none is set */
	double warning[LIMIT_COUNT], critical[LIMIT_COUNT]; /* or NAN */
	char colors[LEVEL_COUNT][sizeof("#rrggbb")];
	bool all, every, merge, list;
};

extern const struct output outputs[OUTPUT_COUNT];
extern const char *const level_names[LEVEL_COUNT];

/* Checks the formats and returns the WANT bits. The style must outlive it. */
unsigned output_init(const struct style *style, bool names_devices);
/* Prints a sample; false if a lone line of this output should exit with 1. */
bool output_sample(const struct snapshot *snapshot, uint64_t tick_ns);
void output_toggle(void);
/* The snapshot is no longer valid: print nothing until the next. */
void output_restart(void);

bool output_takes_input(void);
/* Answers what is waiting on stdin; false at its end. */
bool output_read_input(void);
/* The stream that was being merged is over, and its last line is printed. */
bool output_has_ended(void);

#endif

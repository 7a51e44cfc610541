/* The line: a segment for each device shown, in its format and colour. */
#pragma once

#include "format.h"

struct layout {
	struct view view;
	struct format formats[FORMAT_COUNT];
	struct format separator;
};

enum line_flag {
	NARROW = 1 << 0,  /* it uses SHORT_FORMAT */
	COLORED = 1 << 1, /* each segment is in its class's colour */
	/* A segment is so only if its format has the color filter. */
	FILTER_COLORED = 1 << 2,
};

/* The device's part of the line; it may be empty. */
void line_segment(struct text *text, const struct layout *layout,
                  const struct shown *shown);
/* Whether a bar that colours the whole line at once is to do so. */
bool line_takes_color(const struct layout *layout);
/* The colour of a segment as a whole; "" for none. */
const char *line_color(const struct layout *layout, const struct shown *shown);
/* Returns the line's gravest class. */
enum level line_render(struct text *text, const struct layout *layout,
                       unsigned flags);
/* Whether the tooltip's format is just {details}. */
bool line_has_built_in_tooltip(const struct layout *layout);
/* Adds the tooltip's format for each device, to an empty text. */
void line_tooltip(struct text *text, const struct layout *layout);

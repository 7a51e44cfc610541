/* The line: a segment for each device shown, in its format and colour. */
#pragma once

#include "format.h"

struct layout {
	struct view view;
	struct format formats[FORMAT_COUNT];
	struct format separator;
};

/* NARROW uses SHORT_FORMAT; COLORED puts each segment in its class's colour. */
enum line_flag { NARROW = 1 << 0, COLORED = 1 << 1 };

/* The device's part of the line; it may be empty. */
void line_segment(struct text *text, const struct layout *layout,
                  const struct shown *shown);
/* Whether a segment colours its values, and so takes no colour as a whole. */
bool line_colors_values(const struct layout *layout, const struct shown *shown);
/* The colour of a segment as a whole; "" for none. */
const char *line_color(const struct layout *layout, const struct shown *shown);
/* Returns the line's gravest class. */
enum level line_render(struct text *text, const struct layout *layout,
                       unsigned flags);

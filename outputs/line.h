/* The line: a segment for each device shown, in its format and colour. */
#pragma once

#include "format.h"

struct layout {
	struct view view;
	struct format formats[FORMAT_COUNT];
	bool toggled;
};

/* What a bar puts around a colour's name, and after the coloured text. */
struct color_tags {
	const char *start, *end, *reset;
};

/* The device's part of the line; it may be empty. */
void line_segment(struct text *text, const struct layout *layout,
                  const struct shown *shown);
/* The line or its short form; returns its gravest class. `tags` may be NULL. */
enum level line_render(struct text *text, const struct layout *layout,
                       const struct color_tags *tags, bool narrow);

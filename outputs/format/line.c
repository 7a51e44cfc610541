#include "line.h"

static const struct format *
format_for(const struct layout *layout, const struct shown *shown)
{
	const struct format *format = &layout->formats[MAIN_FORMAT];

	if (shown->level == LEVEL_IDLE && layout->formats[IDLE_FORMAT].tokens)
		format = &layout->formats[IDLE_FORMAT];
	if (shown->level == LEVEL_ASLEEP &&
	    layout->formats[ASLEEP_FORMAT].tokens)
		format = &layout->formats[ASLEEP_FORMAT];
	/* A click does not bring out a device that its state hides. */
	if (layout->view.switches.toggled &&
	    (format->count || format == &layout->formats[MAIN_FORMAT]))
		format = &layout->formats[OTHER_FORMAT];
	return format;
}

void
line_segment(struct text *text, const struct layout *layout,
             const struct shown *shown)
{
	format_render(text, format_for(layout, shown), shown);
}

bool
line_colors_values(const struct layout *layout, const struct shown *shown)
{
	return format_for(layout, shown)->has_color;
}

const char *
line_color(const struct layout *layout, const struct shown *shown)
{
	return line_colors_values(layout, shown)
	               ? ""
	               : layout->view.style->colors[shown->level];
}

enum level
line_render(struct text *text, const struct layout *layout, unsigned flags)
{
	const struct view *view = &layout->view;
	enum markup markup = layout->formats[MAIN_FORMAT].markup;
	enum level gravest = view->lead->level;
	size_t start = text->length;

	for (size_t i = 0; i < view->segment_count; i++) {
		const struct shown *shown = view->segments[i];
		const char *color =
			flags & COLORED ? line_color(layout, shown) : "";
		size_t before = text->length, content;

		if (before > start)
			format_render(text, &layout->separator, shown);
		color_start(text, markup, color);
		content = text->length;
		line_segment(text, layout, shown);
		if (text->length == content) {
			text_cut(text, before);
			continue;
		}
		if (flags & NARROW) {
			text_cut(text, content);
			format_render(text, &layout->formats[NARROW_FORMAT],
			              shown);
		}
		color_end(text, markup, color);
		if (before == start || shown->level > gravest)
			gravest = shown->level;
	}
	return gravest;
}

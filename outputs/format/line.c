#include "details.h"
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

/*
 * Whether a segment colours its values, and so takes no colour as a whole. It
 * does not while there is an alarm on a value that its format does not colour.
 */
static bool
line_colors_values(const struct layout *layout, const struct shown *shown)
{
	uint64_t colored = format_for(layout, shown)->colored;

	/* Used and free memory take the colour of the share in use. */
	if (colored & (WANT(VALUE_MEM) | WANT(VALUE_MEM_FREE)))
		colored |= WANT(VALUE_MEM_PERCENT);
	for (enum value each = VALUE_BUSY + 1; each < VALUE_COUNT; each++)
		if (shown->reached[each] > LEVEL_NORMAL &&
		    shown->level != LEVEL_ASLEEP && !(colored & WANT(each)))
			return false;
	return colored;
}

void
line_segment(struct text *text, const struct layout *layout,
             const struct shown *shown)
{
	struct format format = *format_for(layout, shown);

	/* A value's own colour might be lost on that of the whole line. */
	if (format.colored && !line_colors_values(layout, shown))
		format.colored = 0;
	format_render(text, &format, shown);
}

bool
line_takes_color(const struct layout *layout)
{
	const struct view *view = &layout->view;
	bool takes_color = !line_colors_values(layout, view->lead);

	/* With -a, an alarm may be on a device that does not lead. */
	for (size_t i = 0; i < view->segment_count; i++)
		takes_color |= view->segments[i]->alarm > LEVEL_NORMAL &&
		               !line_colors_values(layout, view->segments[i]);
	return takes_color;
}

const char *
line_color(const struct layout *layout, const struct shown *shown)
{
	return line_colors_values(layout, shown)
	               ? ""
	               : layout->view.style->colors[shown->level];
}

/* Unless --separator is given, a device of several rows begins a new one. */
static void
separate(struct text *text, const struct layout *layout,
         const struct shown *shown, const struct format *last)
{
	const struct format *next = format_for(layout, shown);
	bool has_details =
		(last->placeholders | next->placeholders) & WANT(SHOW_DETAILS);

	if ((last->has_rows || next->has_rows) &&
	    !layout->view.style->names_separator)
		text_repeat(text, newline(next->markup), has_details ? 2 : 1);
	else
		format_render(text, &layout->separator, shown);
}

enum level
line_render(struct text *text, const struct layout *layout, unsigned flags)
{
	const struct view *view = &layout->view;
	enum markup markup = layout->formats[MAIN_FORMAT].markup;
	enum level gravest = view->lead->level;
	/* The format of the last segment that was not empty. */
	const struct format *last = NULL;

	for (size_t i = 0; i < view->segment_count; i++) {
		const struct shown *shown = view->segments[i];
		const struct format *format = format_for(layout, shown);
		const char *color =
			flags & COLORED || (flags & FILTER_COLORED &&
		                            format->colored)
				? line_color(layout, shown)
				: "";
		size_t before = text->length, content;

		if (last)
			separate(text, layout, shown, last);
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
		color_resume(text, markup, color, content);
		color_end(text, markup, color);
		if (!last || shown->level > gravest)
			gravest = shown->level;
		last = format;
	}
	return gravest;
}

bool
line_has_built_in_tooltip(const struct layout *layout)
{
	const struct format *format = &layout->formats[TOOLTIP_FORMAT];

	return format->count == 1 && format->placeholders == WANT(SHOW_DETAILS);
}

void
line_tooltip(struct text *text, const struct layout *layout)
{
	const struct format *format = &layout->formats[TOOLTIP_FORMAT];
	const struct view *view = &layout->view;
	bool is_plain = format->markup == PLAIN;

	if (line_has_built_in_tooltip(layout)) {
		details_put_all(text, format->markup, view);
		return;
	}
	for (size_t i = 0; i < view->count; i++) {
		size_t before = text->length;

		text_put(text, before ? "\n" : "");
		format_render(text, format, view->devices[i]);
		if (text->length == before + (before > 0))
			text_cut(text, before);
	}
	if (!format->count || !view->snapshot->note[0])
		return;
	text_printf(text, "%s%s", text->length ? "\n" : "",
	            is_plain ? "" : "<i>");
	escape_text(text, format->markup, view->snapshot->note);
	text_put(text, is_plain ? "" : "</i>");
}

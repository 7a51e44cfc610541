/* The i3 family: i3bar and swaybar, i3blocks, and i3status-rust. */
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "view.h"

static struct text full, narrow;

static struct json_object *
make_block(const struct view *view, enum level level)
{
	struct json_object *block = encode_object();

	encode_string(block, "full_text", text_string(&full));
	encode_string(block, "short_text", text_string(&narrow));
	if (view->style->colors[level][0])
		encode_string(block, "color", view->style->colors[level]);
	encode_string(block, "markup", "pango");
	return block;
}

/* The text at its widest load: a least width that stops jitter in any font. */
static void
add_least_width(struct json_object *block, const struct view *view,
                const struct shown *shown)
{
	static struct gpu gpu;
	struct shown widest = *shown;

	gpu = *shown->gpu;
	gpu.state = STATE_ACTIVE;
	gpu.value[BUSY] = 100;
	widest.gpu = &gpu;
	text_cut(&full, 0);
	view_segment(&full, view, &widest);
	encode_string(block, "min_width", text_string(&full));
	encode_string(block, "align", "center");
}

void
render_i3bar(struct text *line, const struct view *view)
{
	struct json_object *blocks = encode_array(), *upstream = merge_blocks();

	for (size_t i = 0; i < view->segment_count; i++) {
		const struct shown *shown = view->segments[i];
		struct json_object *block;

		text_cut(&full, 0);
		text_cut(&narrow, 0);
		view_segment(&full, view, shown);
		if (!full.length)
			continue;
		format_render(&narrow, &view->formats[NARROW_FORMAT], shown);
		block = encode_add(blocks, NULL,
		                   make_block(view, shown->level));
		/* No instance: i3status-rust panics at a click on a foreign
		 * one. */
		encode_string(block, "name", "gpubar");
		add_least_width(block, view, shown);
	}
	for (size_t i = 0; upstream && i < json_object_array_length(upstream);
	     i++)
		encode_add(blocks, NULL,
		           json_object_get(
				   json_object_array_get_idx(upstream, i)));
	encode_finish(line, blocks);
	text_put(line, ",");
}

void
i3bar_header(struct text *line, const struct view *view)
{
	/* In a pipeline the clicks go to the producer: they are its to ask for.
	 */
	if (!view->style->merge)
		text_put(line, "{\"version\":1,\"click_events\":true}");
	else if (merge_header())
		encode_finish(line, json_object_get(merge_header()));
	else
		text_put(line, "{\"version\":1}");
	text_put(line, "\n[\n");
}

static enum level
render_both(const struct view *view)
{
	text_cut(&full, 0);
	text_cut(&narrow, 0);
	view_line(&narrow, view, true);
	return view_line(&full, view, false);
}

bool
is_i3blocks_1_5(void)
{
	const char *interval = getenv("BLOCK_INTERVAL");

	return interval && !strcmp(interval, "persist");
}

void
render_i3blocks(struct text *line, const struct view *view)
{
	enum level level = render_both(view);

	/* 1.5 hides a block on an empty line, and 1.4 on an empty text. */
	if (full.length || !is_i3blocks_1_5())
		encode_finish(line, make_block(view, level));
}

void
render_i3status_rs(struct text *line, const struct view *view)
{
	static const char *const states[LEVEL_COUNT] = {
		[LEVEL_WARNING] = "Warning",
		[LEVEL_CRITICAL] = "Critical",
	};
	const char *state = states[render_both(view)];
	struct json_object *block = encode_object();

	encode_string(block, "text", text_string(&full));
	encode_string(block, "short_text", text_string(&narrow));
	encode_string(block, "state", state ? state : "Idle");
	encode_finish(line, block);
}

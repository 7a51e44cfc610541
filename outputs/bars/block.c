#include "block.h"

enum level
block_render(struct block *block, const struct layout *layout)
{
	text_cut(&block->full, 0);
	text_cut(&block->narrow, 0);
	line_render(&block->narrow, layout, NULL, true);
	return line_render(&block->full, layout, NULL, false);
}

struct json_object *
block_encode(const struct block *block, const char *color)
{
	struct json_object *object = encode_object();

	encode_string(object, "full_text", text_string(&block->full));
	encode_string(object, "short_text", text_string(&block->narrow));
	if (*color)
		encode_string(object, "color", color);
	encode_string(object, "markup", "pango");
	return object;
}

/* The text at its widest load: a least width that stops jitter in any font. */
static void
render_widest(struct text *text, const struct layout *layout,
              const struct shown *shown)
{
	struct gpu gpu = *shown->gpu;
	struct shown widest = *shown;

	gpu.state = STATE_ACTIVE;
	gpu.value[VALUE_BUSY] = 100;
	gpu.doubt.why = "";
	widest.gpu = &gpu;
	text_cut(text, 0);
	line_segment(text, layout, &widest);
}

struct json_object *
block_encode_each(struct block *block, const struct layout *layout)
{
	struct json_object *array = encode_array(), *object;

	for (size_t i = 0; i < layout->view.segment_count; i++) {
		const struct shown *shown = layout->view.segments[i];

		text_cut(&block->full, 0);
		text_cut(&block->narrow, 0);
		line_segment(&block->full, layout, shown);
		if (!block->full.length)
			continue;
		format_render(&block->narrow, &layout->formats[NARROW_FORMAT],
		              shown);
		object = block_encode(block,
		                      layout->view.style->colors[shown->level]);
		encode_add(array, NULL, object);
		/* No instance: a foreign one crashes i3status-rust. */
		encode_string(object, "name", "gpubar");
		render_widest(&block->full, layout, shown);
		encode_string(object, "min_width", text_string(&block->full));
		encode_string(object, "align", "center");
	}
	return array;
}

static bool
is_left_click(const char *line)
{
	const char *object = strchr(line, '{');
	struct json_object *click;
	bool is_left;

	/* Without format=json, i3blocks sends the button alone. */
	if (!object)
		return !strcmp(line, "1");
	click = json_tokener_parse(object);
	is_left = json_object_get_int(
			  json_object_object_get(click, "button")) == 1;
	json_object_put(click);
	return is_left;
}

enum response
block_feed(void *block, const char *bytes, size_t length)
{
	struct text *line = &((struct block *)block)->click;
	bool toggles = false;

	for (size_t i = 0; i < length; i++) {
		if (bytes[i] == '\n') {
			toggles ^= is_left_click(text_string(line));
			text_cut(line, 0);
		} else if (line->length < LONGEST_INPUT) {
			text_add(line, &bytes[i], 1);
		}
	}
	return toggles ? TOGGLE : IGNORE;
}

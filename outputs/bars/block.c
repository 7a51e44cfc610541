#include <signal.h>

#include "block.h"

enum level
block_render(struct block *block, const struct layout *layout)
{
	enum level level;

	text_cut(&block->full, 0);
	text_cut(&block->narrow, 0);
	line_render(&block->narrow, layout, NARROW);
	level = line_render(&block->full, layout, 0);
	return line_takes_color(layout) ? level : LEVEL_NONE;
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

/* The text at its widest load. As min_width, it stops jitter in any font. */
static void
render_widest(struct text *text, const struct layout *layout,
              const struct shown *shown)
{
	struct gpu gpu = *shown->gpu;
	struct shown widest = *shown;

	gpu.state = STATE_ACTIVE;
	gpu.value[VALUE_BUSY] = shown->serial ? 100 : UNKNOWN;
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
		object = block_encode(block, line_color(layout, shown));
		encode_add(array, NULL, object);
		/* No "instance" key: a foreign one crashes i3status-rust. */
		encode_string(object, "name", "gpubar");
		render_widest(&block->full, layout, shown);
		encode_string(object, "min_width", text_string(&block->full));
		encode_string(object, "align", "center");
	}
	return array;
}

/* A hidden bar stops its command. SIGTSTP lets gpubar close devices first. */
void
block_header(struct text *line, struct json_object *object)
{
	if (!json_object_object_get(object, "stop_signal"))
		encode_number(object, "stop_signal", SIGTSTP, 0);
	encode_finish(line, object);
	text_put(line, "\n[\n");
}

static int
find_button(const char *line)
{
	const char *object = strchr(line, '{');
	struct json_object *click;
	int button;

	/* Without format=json, i3blocks sends the button alone. */
	if (!object)
		return strlen(line) == 1 ? *line - '0' : 0;
	click = json_tokener_parse(object);
	button = json_object_get_int(json_object_object_get(click, "button"));
	json_object_put(click);
	return button;
}

struct response
block_feed(void *block, const char *bytes, size_t length)
{
	enum { LEFT = 1, WHEEL_UP = 4, WHEEL_DOWN = 5 };
	struct text *line = &((struct block *)block)->click;
	struct response response = { 0 };

	for (size_t i = 0; i < length; i++) {
		if (bytes[i] == '\n') {
			int button = find_button(text_string(line));

			response.toggles ^= button == LEFT;
			response.steps +=
				(button == WHEEL_DOWN) - (button == WHEEL_UP);
			text_cut(line, 0);
		} else if (line->length < LONGEST_INPUT) {
			text_add(line, &bytes[i], 1);
		}
	}
	return response;
}

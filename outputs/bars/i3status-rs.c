/* -o i3status-rs: a custom block with json = true. */
#include "block.h"

static void
render(void *state, struct text *line, const struct layout *layout)
{
	static const char *const states[LEVEL_NONE + 1] = {
		[LEVEL_WARNING] = "Warning",
		[LEVEL_CRITICAL] = "Critical",
	};
	struct block *block = state;
	const char *name = states[block_render(block, layout)];
	const char *text = text_string(&block->full);
	struct json_object *object = encode_object();

	/* By default this icon is the word GPU, which a label would repeat. */
	encode_string(object, "icon",
	              strstr(text, "GPU") || strstr(text, "NPU") ? "" : "gpu");
	encode_string(object, "text", text);
	encode_string(object, "short_text", text_string(&block->narrow));
	encode_string(object, "state", name ? name : "Idle");
	encode_finish(line, object);
}

const struct output i3status_rs_output = {
	.name = "i3status-rs",
	.alias = "i3status-rust",
	.markup = PANGO,
	.flags = IS_BAR,
	.size = sizeof(struct block),
	.render = render,
};

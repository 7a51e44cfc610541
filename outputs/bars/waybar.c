/* -o waybar: a custom module with "return-type": "json". */
#include "outputs/encode.h"
#include "outputs/protocol.h"
#include "tooltip.h"

struct state {
	struct tooltip formats;
	struct text text, tooltip, summary, fresh, json;
	uint64_t changed_ns;
};

/* A tooltip that changes faster than once a second never opens. */
static bool
update_tooltip(struct state *state, const struct layout *layout)
{
	if (state->changed_ns &&
	    layout->view.tick_ns - state->changed_ns < SECOND)
		return false;
	text_cut(&state->fresh, 0);
	tooltip_render(&state->formats, &state->fresh, layout);
	if (!text_update(&state->tooltip, &state->fresh))
		return false;
	state->changed_ns = layout->view.tick_ns;
	return true;
}

static void
encode(struct state *state, const struct gpu *gpu, enum level level)
{
	struct json_object *root = encode_object(), *classes;

	encode_string(root, "text", text_string(&state->text));
	encode_string(root, "alt", level_names[level]);
	encode_string(root, "tooltip", text_string(&state->tooltip));
	classes = encode_add(root, "class", encode_array());
	encode_string(classes, NULL, level_names[level]);
	if (gpu->is.serial)
		encode_string(classes, NULL, kind_name(gpu->is.kind));
	if (gpu->partial)
		encode_string(classes, NULL, "partial");
	if (gpu->doubt.why)
		encode_string(classes, NULL, "estimated");
	if (!isnan(gpu->value[VALUE_BUSY]))
		encode_number(root, "percentage", gpu->value[VALUE_BUSY], 0);
	text_cut(&state->json, 0);
	encode_finish(&state->json, root);
}

static void
render(void *opaque, struct text *line, const struct layout *layout)
{
	struct state *state = opaque;
	const struct shown *lead = layout->view.lead;
	struct text *summary = &state->fresh;
	bool changed = update_tooltip(state, layout);
	enum level level;

	text_cut(&state->text, 0);
	level = line_render(&state->text, layout, NULL, false);

	/* json-c costs more than all else, so it runs only on a change. */
	text_cut(summary, 0);
	text_number(summary, lead->serial, 1);
	text_put(summary, kind_name(lead->gpu->is.kind));
	text_number(summary, lead->history[MAX_WIDTH - 1], 0);
	text_put(summary, level_names[level]);
	text_put(summary, lead->gpu->partial ? "+" : "-");
	text_put(summary, lead->gpu->doubt.why ? "~" : "=");
	text_put(summary, text_string(&state->text));
	if (text_update(&state->summary, summary) || changed)
		encode(state, lead->gpu, level);
	text_add(line, state->json.data, state->json.length);
}

const struct output waybar_output = {
	.name = "waybar",
	.markup = PANGO,
	.flags = IS_BAR | HAS_TOOLTIP,
	.size = sizeof(struct state),
	.render = render,
};

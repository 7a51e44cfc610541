/* -o waybar: a custom module with "return-type": "json". */
#include <ctype.h>

#include "outputs/encode.h"
#include "outputs/format/details.h"
#include "outputs/protocol.h"

#define MAX_CLASSES 8
#define OLDEST_TOOLTIP_NS (10 * SECOND)

/* All of an update but its text and its tooltip. */
struct facts {
	const char *classes[MAX_CLASSES]; /* NULL where one does not apply */
	int percentage;                   /* -1 if it is unknown */
	unsigned serial;
};

struct state {
	struct text text, tooltip, fresh, json;
	struct facts facts;
	uint64_t built_ns, changed_ns; /* when the tooltip was built, changed */
	uint64_t wakes; /* a hash of each device's power state and opener */
	bool is_due;    /* the tooltip is older than the line */
};

static uint64_t
hash_wakes(const struct view *view)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < view->count; i++) {
		const struct gpu *gpu = view->devices[i]->gpu;

		hash = 31 * hash + 4 * (uint64_t)gpu->opener.pid + gpu->state +
		       1;
	}
	return hash;
}

/* Sensors never stand still, so while nothing happens the tooltip is kept. */
static bool
can_wait(const struct state *state, const struct layout *layout)
{
	const struct view *view = &layout->view;

	for (size_t i = 0; i < view->count; i++)
		if (view->devices[i]->gpu->value[VALUE_BUSY] >= QUIET_PERCENT)
			return false;
	return !state->is_due && state->wakes == hash_wakes(view) &&
	       line_has_built_in_tooltip(layout) &&
	       (double)(view->tick_ns - state->built_ns) +
	                       view->snapshot->interval * SECOND <
	               OLDEST_TOOLTIP_NS;
}

/* A tooltip that changes faster than once a second never opens. */
static bool
update_tooltip(struct state *state, const struct layout *layout)
{
	if ((state->changed_ns &&
	     layout->view.tick_ns - state->changed_ns < SECOND) ||
	    can_wait(state, layout))
		return false;
	state->is_due = false;
	state->wakes = hash_wakes(&layout->view);
	state->built_ns = layout->view.tick_ns;
	text_cut(&state->fresh, 0);
	line_tooltip(&state->fresh, layout);
	if (!text_update(&state->tooltip, &state->fresh))
		return false;
	state->changed_ns = layout->view.tick_ns;
	return true;
}

/* Whether some card is awake that could be asleep if no program used it. */
static bool
has_awake_card(const struct view *view)
{
	for (size_t i = 0; i < view->count; i++) {
		const struct gpu *gpu = view->devices[i]->gpu;

		if (gpu->is.kind == KIND_DGPU && gpu->value[VALUE_AWAKE] >= 0 &&
		    gpu->keeper < BY_DISPLAY)
			return true;
	}
	return false;
}

static struct facts
find_facts(const struct layout *layout, enum level level)
{
	const struct shown *lead = layout->view.lead;
	const struct gpu *gpu = lead->gpu;

	return (struct facts){
		{
			level_names[level],
			gpu->is.serial ? kind_names[gpu->is.kind] : NULL,
			gpu->partial ? "partial" : NULL,
			gpu->doubt.why ? "estimated" : NULL,
			line_takes_color(layout) ? NULL : "colored",
			gpu->is.vendor,
			lead->is_pinned ? "pinned" : NULL,
			has_awake_card(&layout->view) ? "dgpu-awake" : NULL,
		},
		(int)known_max(-1, find_percentage(lead) + 0.5),
		lead->serial,
	};
}

static void
encode(struct state *state)
{
	struct json_object *root = encode_object(), *classes;

	encode_string(root, "text", text_string(&state->text));
	encode_string(root, "alt", state->facts.classes[0]);
	encode_string(root, "tooltip", text_string(&state->tooltip));
	classes = encode_add(root, "class", encode_array());
	for (size_t i = 0; i < MAX_CLASSES; i++) {
		char name[NAME_SIZE];

		if (!state->facts.classes[i])
			continue;
		COPY_STRING(name, state->facts.classes[i]);
		for (char *at = name; *at; at++)
			*at = (char)tolower(*at);
		encode_string(classes, NULL, name);
	}
	if (state->facts.percentage >= 0)
		encode_number(root, "percentage", state->facts.percentage, 0);
	text_cut(&state->json, 0);
	encode_finish(&state->json, root);
}

static void
render(void *opaque, struct text *line, const struct layout *layout)
{
	struct state *state = opaque;
	struct facts facts;
	bool has_changed;

	text_cut(&state->fresh, 0);
	facts = find_facts(layout, line_render(&state->fresh, layout, 0));
	has_changed = text_update(&state->text, &state->fresh) ||
	              memcmp(&facts, &state->facts, sizeof(facts)) != 0;
	/* When the line changes device, the tooltip must follow at once. */
	if (facts.serial != state->facts.serial)
		state->changed_ns = 0;
	state->facts = facts;
	state->is_due |= has_changed;
	/* json-c costs more than all else, so it runs only on a change. */
	if (update_tooltip(state, layout) || has_changed)
		encode(state);
	text_add(line, state->json.data, state->json.length);
}

const struct output waybar_output = {
	.name = "waybar",
	.markup = PANGO,
	.flags = IS_BAR | HAS_TOOLTIP,
	.size = sizeof(struct state),
	.wants = WANT(VALUE_AWAKE),
	.tooltip = "{details}",
	/* Any tooltip opens after half a second, which each line restarts. */
	.least_gap_ns = 750 * MS,
	.render = render,
};

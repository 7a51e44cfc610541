/* -o waybar: a custom module with "return-type": "json". */
#include "view.h"

/* A tooltip that changes faster than once a second never opens. */
static bool
update_tooltip(struct text *tooltip, const struct view *view)
{
	static struct text fresh;
	static uint64_t changed_ns;

	if (changed_ns && view->tick_ns - changed_ns < SECOND)
		return false;
	text_cut(&fresh, 0);
	tooltip_render(&fresh, view);
	if (!text_update(tooltip, &fresh))
		return false;
	changed_ns = view->tick_ns;
	return true;
}

static void
encode(struct text *line, const struct view *view, const char *text,
       const char *tooltip, enum level level)
{
	const struct gpu *gpu = view->lead->gpu;
	struct json_object *root = encode_object(), *classes;

	encode_string(root, "text", text);
	encode_string(root, "alt", level_names[level]);
	encode_string(root, "tooltip", tooltip);
	classes = encode_add(root, "class", encode_array());
	encode_string(classes, NULL, level_names[level]);
	if (view_has_device(view))
		encode_string(classes, NULL, kind_name(gpu->kind));
	if (gpu->partial)
		encode_string(classes, NULL, "partial");
	if (!isnan(gpu->value[BUSY]))
		encode_number(root, "percentage", gpu->value[BUSY], 0);
	encode_finish(line, root);
}

void
render_waybar(struct text *line, const struct view *view)
{
	static struct text text, tooltip, summary, last_summary, json;
	const struct shown *lead = view->lead;
	bool changed = update_tooltip(&tooltip, view);
	enum level level;

	text_cut(&text, 0);
	level = view_line(&text, view, false);

	/* json-c costs more than all else, so it runs only on a change. */
	text_cut(&summary, 0);
	text_number(&summary, lead->serial, 1);
	text_put(&summary, kind_name(lead->gpu->kind));
	text_number(&summary, lead->history[MAX_WIDTH - 1], 0);
	text_put(&summary, level_names[level]);
	text_put(&summary, lead->gpu->partial ? "+" : "-");
	text_put(&summary, text_string(&text));
	if (text_update(&last_summary, &summary) || changed) {
		text_cut(&json, 0);
		encode(&json, view, text_string(&text), text_string(&tooltip),
		       level);
	}
	text_add(line, json.data, json.length);
}

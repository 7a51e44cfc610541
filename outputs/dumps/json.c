/* -o json: the whole snapshot. */
#include "outputs/encode.h"
#include "outputs/format/show.h"
#include "outputs/protocol.h"

static const char *const states[] = { "unknown", "active", "asleep" };

/* clang-format off */
static const char *const memory_keys[MEMORY_COUNT] = {
	[MEMORY_RESIDENT]  = "memory_bytes",
	[MEMORY_ALLOCATED] = "memory_allocated_bytes",
	[MEMORY_SHARED]    = "memory_shared_bytes",
	[MEMORY_ACTIVE]    = "memory_active_bytes",
};
/* clang-format on */

static void
add_engines(struct json_object *list, const struct gpu *gpu)
{
	for (size_t i = 0; i < gpu->engine_count; i++) {
		const struct engine *engine = &gpu->engines[i];
		struct json_object *entry =
			encode_add(list, NULL, encode_object());

		encode_text(entry, "name", engine->name);
		encode_string(entry, "class",
		              engine->class ? values[engine->class].name
		                            : NULL);
		encode_string(entry, "direction",
		              engine->direction ? values[engine->direction].name
		                                : NULL);
		encode_number(entry, "busy", engine->busy, 1);
	}
}

static void
add_processes(struct json_object *list, const struct gpu *gpu)
{
	for (size_t i = 0; i < gpu->processes.count; i++) {
		const struct process *process = &gpu->processes.each[i];
		struct json_object *entry =
			encode_add(list, NULL, encode_object());

		encode_number(entry, "pid", process->pid, 0);
		encode_text(entry, "name", process->name);
		encode_number(entry, "busy", process->busy, 1);
		for (size_t j = 0; j < MEMORY_COUNT; j++)
			encode_number(entry, memory_keys[j], process->memory[j],
			              0);
	}
}

static void
add_throttle(struct json_object *device, const struct gpu *gpu)
{
	double reasons = gpu->value[VALUE_THROTTLE];
	struct json_object *list =
		encode_add(device, values[VALUE_THROTTLE].key,
	                   isnan(reasons) ? NULL : encode_array());

	for (unsigned bit = 0; list && throttle_names[bit]; bit++)
		if ((unsigned)reasons >> bit & 1)
			encode_string(list, NULL, throttle_names[bit]);
}

static void
add_holders(struct json_object *list, const struct gpu *gpu)
{
	const char *name;

	for (size_t at = 0; (name = next_holder(gpu, &at));)
		encode_text(list, NULL, name);
}

static void
add_device(struct json_object *list, const struct shown *shown)
{
	const struct gpu *gpu = shown->gpu;
	struct json_object *device = encode_add(list, NULL, encode_object());
	struct json_object *nodes;

	encode_text(device, "id", gpu->is.id);
	encode_string(device, "kind", kind_names[gpu->is.kind]);
	encode_string(device, "label", gpu->is.label);
	encode_string(device, "class", level_names[shown->level]);
	encode_text(device, "driver", gpu->is.driver);
	encode_string(device, "vendor", gpu->is.vendor);
	encode_text(device, "name", gpu->is.name);
	nodes = encode_add(device, "nodes", encode_array());
	for (size_t i = 0; i < MAX_NODES; i++)
		if (gpu->is.nodes[i][0])
			encode_text(nodes, NULL, gpu->is.nodes[i]);
	encode_string(device, "state", states[gpu->state]);
	encode_string(device, "source", gpu->source);
	encode_string(device, "scope", gpu->partial ? "partial" : "all");
	encode_number(device, "busy", gpu->value[VALUE_BUSY], 1);
	encode_number(device, "busy_at_most", gpu->at_most, 1);
	encode_bool(device, "estimated", gpu->doubt.why != NULL);
	encode_string(device, "estimate_reason", gpu->doubt.why);
	add_engines(encode_add(device, "engines", encode_array()), gpu);
	for (enum value each = 0; each < VALUE_COUNT; each++) {
		enum type type = values[each].type;

		if (values[each].key && type < STRING)
			encode_number(device, values[each].key,
			              gpu->value[each],
			              type == DEGREES || type == WATTS);
	}
	encode_bool(device, "power_includes_cpu",
	            (gpu->with_cpu & WANT(VALUE_POWER)) != 0);
	add_throttle(device, gpu);
	encode_text(device, values[VALUE_PSTATE].key,
	            show_value(VALUE_PSTATE, shown));
	add_processes(encode_add(device, "processes", encode_array()), gpu);
	add_holders(encode_add(device, "holders",
	                       gpu->can_sleep ? encode_array() : NULL),
	            gpu);
	encode_text(device, "note", gpu->note);
}

static void
render(void *state, struct text *line, const struct layout *layout)
{
	const struct view *view = &layout->view;
	const struct snapshot *snapshot = view->snapshot;
	struct json_object *root = encode_object(), *list;
	struct text text = { 0 };
	enum level level;

	(void)state;
	encode_number(root, "time", snapshot->time, 3);
	encode_number(root, "interval", snapshot->interval, 3);
	encode_number(root, "busy", view->lead->gpu->value[VALUE_BUSY], 1);
	encode_text(root, "device", view->lead->gpu->is.id);
	list = encode_add(root, "devices", encode_array());
	for (size_t i = 0; i < view->count; i++)
		add_device(list, view->devices[i]);
	encode_text(root, "note", snapshot->note);

	/* For a shell that shows JSON: what a bar would get, as plain text. */
	level = line_render(&text, layout, 0);
	encode_string(root, "text", text_string(&text));
	encode_string(root, "class", level_names[level]);
	text_cut(&text, 0);
	line_tooltip(&text, layout);
	if (layout->formats[TOOLTIP_FORMAT].tokens)
		encode_string(root, "tooltip", text.data);
	free(text.data);
	if (view->style->names_percentage)
		encode_number(root, "percentage", find_percentage(view->lead),
		              0);
	encode_finish(line, root);
}

const struct output json_output = {
	.name = "json",
	.flags = HAS_CLASSES | HAS_TOOLTIP,
	.wants = WANT_EVERYTHING,
	.render = render,
};

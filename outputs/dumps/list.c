/* --list: each device, its source of load, and how to get a better one. */
#include "outputs/format/show.h"
#include "outputs/protocol.h"

static void
put_row(struct text *text, const char *heading, const char *value)
{
	text_printf(text, "\n  %-9s", heading);
	escape_text(text, PLAIN, value);
}

static void
put_verdict(struct text *text, const struct verdict *verdict,
            const char *last_fix)
{
	static const char *const uses[] = { [NOT_USED] = "not used",
		                            [GIVES_LOAD] = "source",
		                            [GIVES_ESTIMATES] = "also",
		                            [IS_LACKING] = "lacks" };
	char fixes[sizeof(verdict->fix)], *rest = fixes;
	const char *heading = "fix";

	put_row(text, uses[verdict->use], verdict->source);
	text_put(text, ": ");
	escape_text(text, PLAIN, verdict->why);
	COPY_STRING(fixes,
	            strcmp(verdict->fix, last_fix) != 0 ? verdict->fix : "");
	for (; rest && *rest; heading = "")
		put_row(text, heading, strsep(&rest, "\n"));
}

static void
put_device(struct text *text, const struct shown *shown)
{
	const char *load = show_value(VALUE_BUSY, shown);
	const struct gpu *gpu = shown->gpu;
	const char *last_fix = "";

	text_printf(text, "%s %s  ", gpu->is.label, *load ? load : "n/a");
	escape_text(text, PLAIN, gpu->is.name);
	put_row(text, "device", gpu->is.id);
	text_printf(text, ", %s", kind_names[gpu->is.kind]);
	for (size_t i = 0; i < MAX_NODES; i++) {
		text_put(text, gpu->is.nodes[i][0] ? ", " : "");
		escape_text(text, PLAIN, gpu->is.nodes[i]);
	}
	put_row(text, "driver", gpu->is.driver);
	if (gpu->is.packed_ids) {
		put_row(text, "name",
		        "may be in a gzipped list, which gpubar cannot read: ");
		text_printf(text, "%s.gz", gpu->is.packed_ids);
	}
	if (gpu->state == STATE_ASLEEP)
		put_row(text, "state", "asleep");
	for (size_t i = 0; i < gpu->engine_count; i++) {
		if (i)
			text_put(text, " ");
		else
			put_row(text, "engines", "");
		escape_text(text, PLAIN, gpu->engines[i].name);
	}
	if (gpu->state == STATE_ACTIVE && *keeper_names[gpu->keeper]) {
		put_row(text, "state", "kept awake by ");
		text_put(text, keeper_names[gpu->keeper]);
	}
	if (gpu->state == STATE_ACTIVE && gpu->holders.count)
		put_row(text, "held by", show_holders(shown));
	if (gpu->note[0])
		put_row(text, "note", gpu->note);
	if (gpu->doubt.why)
		put_row(text, "estimate", gpu->doubt.why);
	if (gpu->doubt.why && gpu->doubt.cure)
		put_row(text, "exact", gpu->doubt.cure);
	for (const struct verdict *each = gpu->verdicts;
	     each < gpu->verdicts + MAX_VERDICTS; each++) {
		if (each->source)
			put_verdict(text, each, last_fix);
		last_fix = each->fix[0] ? each->fix : last_fix;
	}
}

static void
render(void *state, struct text *line, const struct layout *layout)
{
	(void)state;
	for (size_t i = 0; i < layout->view.count; i++) {
		text_put(line, i ? "\n\n" : "");
		put_device(line, layout->view.devices[i]);
	}
}

const struct output list_output = {
	.name = "--list",
	.flags = LISTS_DEVICES,
	.samples = 1,
	.wants = WANT_NAME | WANT_NPUS | WANT_HOLDERS | WANT_ADVICE,
	.render = render,
};

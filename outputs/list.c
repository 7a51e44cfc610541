/* --list: each device, its source of load, and how to get a better one. */
#include <string.h>

#include "view.h"

static void
put_row(struct text *text, const char *heading, const char *value)
{
	text_put(text, "\n  ");
	escape_value(text, PLAIN, heading, -9, SIZE_MAX);
	escape_text(text, PLAIN, value);
}

static void
put_verdict(struct text *text, const struct verdict *verdict, bool is_used)
{
	char fixes[sizeof(verdict->fix)], *rest = fixes;
	const char *heading = "fix";

	put_row(text, is_used ? "source" : "not used", verdict->source);
	text_put(text, ": ");
	escape_text(text, PLAIN, verdict->why);
	COPY_STRING(fixes, verdict->fix);
	for (; rest && *rest; heading = "")
		put_row(text, heading, strsep(&rest, "\n"));
}

static void
put_device(struct text *text, const struct shown *shown)
{
	static struct format heading;
	const struct gpu *gpu = shown->gpu;

	if (!heading.tokens)
		format_parse(&heading, "{label} {busy}  {name}", PLAIN, false);
	format_render(text, &heading, shown);
	put_row(text, "device", gpu->id);
	text_put(text, ", ");
	text_put(text, kind_name(gpu->kind));
	for (size_t i = 0; i < MAX_NODES; i++) {
		text_put(text, gpu->nodes[i][0] ? ", " : "");
		escape_text(text, PLAIN, gpu->nodes[i]);
	}
	put_row(text, "driver", gpu->driver);
	if (gpu->state == STATE_ASLEEP)
		put_row(text, "state", "asleep");
	for (size_t i = 0; i < gpu->engine_count; i++) {
		if (i)
			text_put(text, " ");
		else
			put_row(text, "engines", "");
		escape_text(text, PLAIN, gpu->engines[i].name);
	}
	if (gpu->holders[0])
		put_row(text, "held by", gpu->holders);
	if (gpu->note[0])
		put_row(text, "note", gpu->note);
	for (size_t i = 0; i < MAX_SOURCES && gpu->verdicts[i].source; i++)
		put_verdict(text, &gpu->verdicts[i],
		            gpu->source && !strcmp(gpu->source,
		                                   gpu->verdicts[i].source));
}

void
render_list(struct text *line, const struct view *view)
{
	for (size_t i = 0; i < view->count; i++) {
		text_put(line, i ? "\n\n" : "");
		put_device(line, view->devices[i]);
	}
}

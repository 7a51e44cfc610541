#include "outputs/placeholder.h"
#include "tooltip.h"

#define NAME_WIDTH 15 /* the kernel's limit on a process's */

static const char sensor_line[] =
	"{?{mem}{? / {mem_total}?}  ?}{?{freq}  ?}{?{temp}  ?}{?{power}  ?}"
	"{?{fan}  ?}";

static void
put_percent(struct text *text, double percent)
{
	if (isnan(percent)) {
		text_put(text, "  n/a");
		return;
	}
	text_repeat(text, " ",
	            1 + (size_t)(percent < 99.5) + (size_t)(percent < 9.5));
	text_number(text, percent, 0);
	text_put(text, "%");
}

/* Its class goes before a name such as rcs0, which tells few people much. */
static void
put_engine(struct text *text, const struct engine *engine)
{
	const char *class = class_name(engine->class);
	int width = NAME_WIDTH;

	text_put(text, "\n<tt>");
	if (class && strncmp(engine->name, class, strlen(class)) != 0 &&
	    strlen(class) + strlen(engine->name) < NAME_WIDTH) {
		text_put(text, class);
		text_put(text, " ");
		width -= (int)strlen(class) + 1;
	}
	escape_value(text, PANGO, engine->name, -width, SIZE_MAX);
	put_percent(text, engine->busy);
	text_put(text, "  ");
	put_gauge(text, engine->busy, GAUGE_WIDTH);
	text_put(text, "</tt>");
}

static void
put_engines(struct text *text, const struct gpu *gpu)
{
	static const enum value order[] = { VALUE_RENDER, VALUE_COMPUTE,
		                            VALUE_VIDEO, VALUE_COPY,
		                            VALUE_BUSY };

	for (size_t i = 0; i < LENGTH(order); i++)
		for (size_t j = 0; j < gpu->engine_count; j++)
			if (gpu->engines[j].class == order[i] &&
			    !isnan(gpu->engines[j].busy))
				put_engine(text, &gpu->engines[j]);
}

static void
put_sensors(struct text *text, struct format *format, const struct shown *shown)
{
	size_t start = text->length;

	text_put(text, "\n");
	format_render_own(text, format, sensor_line, PANGO, shown);
	text_cut(text, text->length > start + 1 ? text->length - 2 : start);
}

static void
put_processes(struct text *text, const struct gpu *gpu)
{
	for (size_t i = 0; i < gpu->process_count && i < TOOLTIP_PROCESSES;
	     i++) {
		const struct process *process = &gpu->processes[i];

		text_put(text, "\n<tt>");
		escape_value(text, PANGO, process->name, -NAME_WIDTH, SIZE_MAX);
		put_percent(text, process->busy);
		if (!isnan(process->memory[MEMORY_RESIDENT])) {
			text_put(text, "  ");
			put_bytes(text, process->memory[MEMORY_RESIDENT], -1);
		}
		text_put(text, "</tt>");
	}
}

static void
put_remark(struct text *text, const char *lead, const char *remark)
{
	if (!*remark)
		return;
	text_put(text, text->length ? "\n<i>" : "<i>");
	text_put(text, lead);
	escape_text(text, PANGO, remark);
	text_put(text, "</i>");
}

static void
put_device(struct tooltip *tooltip, struct text *text,
           const struct shown *shown)
{
	const struct gpu *gpu = shown->gpu;

	format_render_own(text, &tooltip->heading,
	                  "<b>{label} {busy:~}</b>  {name}", PANGO, shown);
	if (gpu->state == STATE_ASLEEP)
		return;
	put_engines(text, gpu);
	put_sensors(text, &tooltip->sensors, shown);
	put_processes(text, gpu);
	put_remark(text, "Held open by ", gpu->holders);
	put_remark(text, "", gpu->note);
	if (gpu->doubt.why) {
		put_remark(text, "An estimate: ", gpu->doubt.why);
		put_remark(text, "For an exact figure: ", gpu->doubt.cure);
	} else if (gpu->partial && !gpu->note[0])
		text_put(text, "\n<i>Only your own processes are counted</i>");
}

void
tooltip_render(struct tooltip *tooltip, struct text *text,
               const struct layout *layout)
{
	const struct view *view = &layout->view;
	const struct format *format = &layout->formats[TOOLTIP_FORMAT];

	for (size_t i = 0; i < view->count; i++) {
		size_t before = text->length, start;

		if (before)
			text_put(text, format->tokens ? "\n" : "\n\n");
		start = text->length;
		if (format->tokens)
			format_render(text, format, view->devices[i]);
		else
			put_device(tooltip, text, view->devices[i]);
		if (text->length == start)
			text_cut(text, before);
	}
	if (!format->tokens || format->count)
		put_remark(text, "", view->snapshot->note);
}

#include "placeholder.h"

#define MIB (1024.0 * 1024)

enum { TOP_BUSY = VALUE_COUNT, ENGINE, TOP, LABEL, NAME, DRIVER };

/* clang-format off */
const struct placeholder placeholders[] = {
	/* name        type     index        unit   what must be read */
	{ "busy",      LOAD,    VALUE_BUSY,        "%",   0 },
	{ "engine",    STRING,  ENGINE,      "",    0 },
	{ "render",    NUMBER,  VALUE_RENDER,      "%",   0 },
	{ "compute",   NUMBER,  VALUE_COMPUTE,     "%",   0 },
	{ "video",     NUMBER,  VALUE_VIDEO,       "%",   0 },
	{ "copy",      NUMBER,  VALUE_COPY,        "%",   0 },
	{ "graph",     GRAPH,   VALUE_BUSY,        "",    0 },
	{ "bar",       GAUGE,   VALUE_BUSY,        "",    0 },
	{ "mem",       BYTES,   VALUE_MEM,         "",    WANT(VALUE_MEM) },
	{ "mem_total", BYTES,   VALUE_MEM_TOTAL,   "",    WANT(VALUE_MEM_TOTAL) },
	{ "mem_pct",   NUMBER,  VALUE_MEM_PERCENT, "%",   WANT(VALUE_MEM_PERCENT) },
	{ "freq",      NUMBER,  VALUE_FREQ,        "MHz", WANT(VALUE_FREQ) },
	{ "temp",      DEGREES, VALUE_TEMP,        "°C",  WANT(VALUE_TEMP) },
	{ "power",     NUMBER,  VALUE_POWER,       "W",   WANT(VALUE_POWER) },
	{ "fan",       NUMBER,  VALUE_FAN,         "rpm", WANT(VALUE_FAN) },
	{ "top",       STRING,  TOP,         "",    WANT_PROCESSES },
	{ "top_busy",  NUMBER,  TOP_BUSY,    "%",   WANT_PROCESSES },
	{ "label",     STRING,  LABEL,       "",    0 },
	{ "name",      STRING,  NAME,        "",    WANT_NAME },
	{ "driver",    STRING,  DRIVER,      "",    0 },
	{ 0 },
};
/* clang-format on */

void
put_gauge(struct text *text, double percent, size_t width)
{
	size_t full = (size_t)(percent * (double)width / 100 + 0.5);

	text_repeat(text, BAR_FULL, full);
	text_repeat(text, BAR_EMPTY, width - full);
}

static void
put_graph(struct text *text, const struct shown *shown, size_t width)
{
	static const char *const glyphs[] = { GRAPH_GLYPHS };

	for (size_t i = MAX_WIDTH - width; i < MAX_WIDTH; i++) {
		int percent = shown->history[i];

		text_put(text, percent < 0 ? " "
		                           : glyphs[(size_t)percent *
		                                    LENGTH(glyphs) / 101]);
	}
}

void
put_bytes(struct text *text, double bytes, int decimals)
{
	bool is_large = bytes >= 1023.5 * MIB;

	text_number(text, bytes / (is_large ? 1024 * MIB : MIB),
	            decimals < 0 ? is_large : decimals);
	text_put(text, is_large ? "GiB" : "MiB");
}

/* Never one that explains little of the load: the rest is hidden. */
static const struct process *
top_process(const struct gpu *gpu)
{
	return gpu->process_count && gpu->processes->busy > 0 &&
	                       !(gpu->doubt.why &&
	                         gpu->processes->busy <
	                                 gpu->value[VALUE_BUSY] / 4)
	               ? gpu->processes
	               : NULL;
}

static const char *
busiest_engine(const struct gpu *gpu)
{
	const char *name = "";
	double most = 0;

	for (size_t i = 0; i < gpu->engine_count; i++) {
		if (gpu->engines[i].busy > most) {
			most = gpu->engines[i].busy;
			name = gpu->engines[i].name;
		}
	}
	return name;
}

/* Empty when it is not known. */
static const char *
find_string(const struct gpu *gpu, unsigned which)
{
	switch (which) {
	case ENGINE:
		return busiest_engine(gpu);
	case TOP:
		return top_process(gpu) ? gpu->processes->name : "";
	case LABEL:
		return gpu->is.label;
	case NAME:
		return gpu->is.name;
	default:
		return gpu->is.driver;
	}
}

static double
find_number(const struct gpu *gpu, unsigned which, const char **unit)
{
	if (which == TOP_BUSY)
		return top_process(gpu) ? gpu->processes->busy : UNKNOWN;
	if (which == VALUE_FAN && isnan(gpu->value[VALUE_FAN])) {
		*unit = "%";
		return gpu->value[VALUE_FAN_PERCENT];
	}
	return gpu->value[which];
}

void
put_value(struct text *text, const struct field *field,
          const struct shown *shown)
{
	const struct placeholder *row = field->placeholder;
	size_t width = field->width ? (size_t)abs(field->width) : GAUGE_WIDTH;
	const char *unit = row->unit;
	double number;

	if (row->type == STRING) {
		text_put(text, find_string(shown->gpu, row->index));
		return;
	}
	number = find_number(shown->gpu, row->index, &unit);
	if (isnan(number))
		return;
	if (row->type == GRAPH) {
		put_graph(text, shown, width);
	} else if (row->type == GAUGE) {
		put_gauge(text, number, width);
	} else if (row->type == BYTES && !field->bare) {
		put_bytes(text, number, field->precision);
	} else if (row->type == LOAD && !field->bare &&
	           shown->gpu->state == STATE_ASLEEP) {
		text_put(text, "off");
	} else {
		if (field->marked && shown->gpu->doubt.why)
			text_put(text, "~");
		if (row->type == BYTES)
			number /= MIB;
		if (field->fahrenheit) {
			number = number * 9 / 5 + 32;
			unit = "°F";
		}
		text_number(text, number,
		            field->precision < 0 ? 0 : field->precision);
		text_put(text, field->bare ? "" : unit);
	}
}

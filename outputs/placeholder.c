/* What each placeholder prints, and a parsed format filled in. */
#include <stdlib.h>

#include "view.h"

#define MIB (1024.0 * 1024)

enum { TOP_BUSY = VALUE_COUNT, ENGINE, TOP, LABEL, NAME, DRIVER };

/* clang-format off */
const struct placeholder placeholders[] = {
	/* name        type     index        unit   what must be read */
	{ "busy",      LOAD,    BUSY,        "%",   0 },
	{ "engine",    STRING,  ENGINE,      "",    0 },
	{ "render",    NUMBER,  RENDER,      "%",   0 },
	{ "compute",   NUMBER,  COMPUTE,     "%",   0 },
	{ "video",     NUMBER,  VIDEO,       "%",   0 },
	{ "copy",      NUMBER,  COPY,        "%",   0 },
	{ "graph",     GRAPH,   BUSY,        "",    0 },
	{ "bar",       GAUGE,   BUSY,        "",    0 },
	{ "mem",       BYTES,   MEM,         "",    WANT(MEM) },
	{ "mem_total", BYTES,   MEM_TOTAL,   "",    WANT(MEM_TOTAL) },
	{ "mem_pct",   NUMBER,  MEM_PERCENT, "%",   WANT(MEM_PERCENT) },
	{ "freq",      NUMBER,  FREQ,        "MHz", WANT(FREQ) },
	{ "temp",      DEGREES, TEMP,        "°C",  WANT(TEMP) },
	{ "power",     NUMBER,  POWER,       "W",   WANT(POWER) },
	{ "fan",       NUMBER,  FAN,         "rpm", WANT(FAN) },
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

static const struct process *
top_process(const struct gpu *gpu)
{
	return gpu->process_count && gpu->processes->busy > 0 ? gpu->processes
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
		return gpu->label;
	case NAME:
		return gpu->name;
	default:
		return gpu->driver;
	}
}

static double
find_number(const struct gpu *gpu, unsigned which, const char **unit)
{
	if (which == TOP_BUSY)
		return top_process(gpu) ? gpu->processes->busy : UNKNOWN;
	if (which == FAN && isnan(gpu->value[FAN])) {
		*unit = "%";
		return gpu->value[FAN_PERCENT];
	}
	return gpu->value[which];
}

/* Adds nothing when the value is not known. */
static void
put_value(struct text *text, const struct token *token,
          const struct shown *shown)
{
	const struct placeholder *row = token->placeholder;
	size_t width = token->width ? (size_t)abs(token->width) : GAUGE_WIDTH;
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
	} else if (row->type == BYTES && !token->bare) {
		put_bytes(text, number, token->precision);
	} else if (row->type == LOAD && !token->bare &&
	           shown->gpu->state == STATE_ASLEEP) {
		text_put(text, "off");
	} else {
		if (row->type == BYTES)
			number /= MIB;
		if (token->fahrenheit) {
			number = number * 9 / 5 + 32;
			unit = "°F";
		}
		text_number(text, number,
		            token->precision < 0 ? 0 : token->precision);
		text_put(text, token->bare ? "" : unit);
	}
}

static bool
put_field(struct text *text, enum markup markup, const struct token *token,
          const struct shown *shown)
{
	static struct text value;
	size_t most = SIZE_MAX;

	text_cut(&value, 0);
	put_value(&value, token, shown);
	if (value.length && token->placeholder->type == STRING &&
	    token->precision >= 0)
		most = (size_t)token->precision;
	escape_value(text, markup, value.length ? value.data : "n/a",
	             token->width, most);
	return value.length;
}

void
format_render(struct text *text, const struct format *format,
              const struct shown *shown)
{
	/* Each takes four bytes of the format. The first is the whole format.
	 */
	static struct {
		size_t start;
		bool is_known;
	} groups[MAX_FORMAT / 4 + 1];
	size_t depth = 0;

	for (size_t i = 0; i < format->count; i++) {
		const struct token *token = &format->tokens[i];

		switch (token->kind) {
		case LITERAL:
			escape_literal(text, format->markup, token->start,
			               token->length);
			break;
		case TEXT:
			escape_value(text, format->markup, token->start, 0, 1);
			break;
		case TAG:
			text_add(text, token->start, token->length);
			break;
		case FIELD:
			groups[depth].is_known &=
				put_field(text, format->markup, token, shown);
			break;
		case GROUP:
			groups[++depth].start = text->length;
			groups[depth].is_known = true;
			break;
		case GROUP_END:
			if (!groups[depth].is_known)
				text_cut(text, groups[depth].start);
			depth--;
			break;
		}
	}
}

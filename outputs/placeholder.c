#include "placeholder.h"

enum { ENGINE, THROTTLE, PSTATE, TOP, LABEL, NAME, VENDOR, DRIVER };

/* clang-format off */
const struct placeholder placeholders[] = {
	/* name            type     index              unit   what must be read */
	{ "busy",          LOAD,    VALUE_BUSY,        "%",   0 },
	{ "engine",        STRING,  ENGINE,            "",    0 },
	{ "render",        NUMBER,  VALUE_RENDER,      "%",   0 },
	{ "compute",       NUMBER,  VALUE_COMPUTE,     "%",   0 },
	{ "video",         NUMBER,  VALUE_VIDEO,       "%",   0 },
	{ "copy",          NUMBER,  VALUE_COPY,        "%",   0 },
	{ "encode",        NUMBER,  VALUE_ENCODE,      "%",   0 },
	{ "decode",        NUMBER,  VALUE_DECODE,      "%",   0 },
	{ "graph",         GRAPH,   VALUE_BUSY,        "",    0 },
	{ "bar",           GAUGE,   VALUE_BUSY,        "",    0 },
	{ "mem",           BYTES,   VALUE_MEM,         "",    WANT(VALUE_MEM) },
	{ "mem_total",     BYTES,   VALUE_MEM_TOTAL,   "",    WANT(VALUE_MEM_TOTAL) },
	{ "mem_pct",       NUMBER,  VALUE_MEM_PERCENT, "%",   WANT(VALUE_MEM_PERCENT) },
	{ "freq",          CLOCK,   VALUE_FREQ,        "MHz", WANT(VALUE_FREQ) },
	{ "freq_max",      CLOCK,   VALUE_FREQ_MAX,    "MHz", WANT(VALUE_FREQ_MAX) },
	{ "mem_freq",      CLOCK,   VALUE_MEM_FREQ,    "MHz", WANT(VALUE_MEM_FREQ) },
	{ "temp",          DEGREES, VALUE_TEMP,        "°C",  WANT(VALUE_TEMP) },
	{ "temp_limit",    DEGREES, VALUE_TEMP_LIMIT,  "°C",  WANT(VALUE_TEMP_LIMIT) },
	{ "temp_junction", DEGREES, VALUE_JUNCTION,    "°C",  WANT(VALUE_JUNCTION) },
	{ "temp_mem",      DEGREES, VALUE_MEM_TEMP,    "°C",  WANT(VALUE_MEM_TEMP) },
	{ "power",         NUMBER,  VALUE_POWER,       "W",   WANT(VALUE_POWER) },
	{ "power_limit",   NUMBER,  VALUE_POWER_LIMIT, "W",   WANT(VALUE_POWER_LIMIT) },
	{ "fan",           NUMBER,  VALUE_FAN,         "rpm", WANT(VALUE_FAN) },
	{ "throttle",      STRING,  THROTTLE,          "",    WANT(VALUE_THROTTLE) },
	{ "pstate",        STRING,  PSTATE,            "",    WANT(VALUE_PSTATE) },
	{ "top",           STRING,  TOP,               "",    WANT_PROCESSES },
	{ "top_busy",      NUMBER,  TOP_BUSY,          "%",   WANT_PROCESSES },
	{ "label",         STRING,  LABEL,             "",    0 },
	{ "name",          STRING,  NAME,              "",    WANT_NAME },
	{ "vendor",        STRING,  VENDOR,            "",    0 },
	{ "driver",        STRING,  DRIVER,            "",    0 },
	{ "engines",       TABLE,   ENGINES,           "",    0 },
	{ "processes",     TABLE,   PROCESSES,         "",    WANT_PROCESSES },
	{ 0 },
};
/* clang-format on */

_Static_assert(LENGTH(placeholders) <= 64, "a format has a bit for each");

const struct placeholder *
placeholder_find(const char *name, size_t length)
{
	for (const struct placeholder *row = placeholders; row->name; row++)
		if (strlen(row->name) == length &&
		    !strncmp(row->name, name, length))
			return row;
	return NULL;
}

double
placeholder_number(const struct placeholder *row, const struct gpu *gpu)
{
	return find_number(gpu, &(enum value){ row->index });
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

static void
put_reasons(struct text *text, double reasons)
{
	const char *comma = "";

	for (unsigned bit = 0; reasons > 0 && throttle_name(bit); bit++) {
		if ((unsigned)reasons >> bit & 1) {
			text_put(text, comma);
			text_put(text, throttle_name(bit));
			comma = ",";
		}
	}
}

void
placeholder_string(struct text *text, const struct placeholder *row,
                   const struct gpu *gpu)
{
	switch (row->index) {
	case ENGINE:
		text_put(text, busiest_engine(gpu));
		break;
	case THROTTLE:
		put_reasons(text, gpu->value[VALUE_THROTTLE]);
		break;
	case PSTATE:
		if (isnan(gpu->value[VALUE_PSTATE]))
			break;
		text_put(text, "P");
		text_number(text, gpu->value[VALUE_PSTATE], 0);
		break;
	/* clang-format off */
	case TOP:    text_put(text, top_process(gpu) ? gpu->processes->name : ""); break;
	case LABEL:  text_put(text, gpu->is.label); break;
	case NAME:   text_put(text, gpu->is.name); break;
	case VENDOR: text_put(text, gpu->is.vendor ? gpu->is.vendor : ""); break;
	default:     text_put(text, gpu->is.driver);
		/* clang-format on */
	}
}

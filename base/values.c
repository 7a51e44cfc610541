#include "values.h"

/* clang-format off */
const struct value_row values[ROW_COUNT] = {
	/*                                 placeholder      type     possible    JSON key                  tooltip     top of its range           levels */
	[VALUE_BUSY]           = { .name = "busy",          LOAD },
	[VALUE_ENGINE]         = { .name = "engine",        STRING },
	[VALUE_RENDER]         = { .name = "render",        LOAD },
	[VALUE_COMPUTE]        = { .name = "compute",       LOAD },
	[VALUE_VIDEO]          = { .name = "video",         LOAD },
	[VALUE_COPY]           = { .name = "copy",          LOAD },
	[VALUE_ENCODE]         = { .name = "encode",        LOAD },
	[VALUE_DECODE]         = { .name = "decode",        LOAD },
	[VALUE_MEM]            = { .name = "mem",           BYTES,   0,   0x1p50, "memory_used_bytes",      NULL,       VALUE_MEM_TOTAL },
	[VALUE_MEM_TOTAL]      = { .name = "mem_total",     BYTES,   1,   0x1p50, "memory_total_bytes",     NULL,       VALUE_MEM_TOTAL },
	[VALUE_MEM_PERCENT]    = { .name = "mem_pct",       PERCENT, 0,   100,    NULL,                     NULL,       0,                    100,  { 80, 95 } },
	[VALUE_MEM_FREE]       = { .name = "mem_free",      BYTES,   0,   0x1p50, "memory_free_bytes",      NULL,       VALUE_MEM_TOTAL },
	[VALUE_MEM_BUSY]       = { .name = "mem_busy",      PERCENT, 0,   100,    "memory_busy",            NULL,       0,                    100 },
	[VALUE_FREQ]           = { .name = "freq",          CLOCK,   0,   10000,  "frequency_mhz",          "Clock",    VALUE_FREQ_MAX },
	[VALUE_FREQ_MAX]       = { .name = "freq_max",      CLOCK,   1,   10000,  "frequency_max_mhz",      NULL,       VALUE_FREQ_MAX },
	[VALUE_MEM_FREQ]       = { .name = "mem_freq",      CLOCK,   1,   30000,  "memory_frequency_mhz",   NULL,       VALUE_MEM_FREQ_MAX },
	[VALUE_MEM_FREQ_MAX]   = { .name = NULL,            CLOCK,   1,   30000 },
	[VALUE_TEMP]           = { .name = "temp",          DEGREES, 1,   150,    "temperature_c",          "Temp",     VALUE_TEMP_LIMIT,     100,  { -15, -5 } },
	[VALUE_TEMP_LIMIT]     = { .name = "temp_limit",    DEGREES, 40,  150,    "temperature_limit_c",    NULL,       VALUE_TEMP_LIMIT,     100 },
	[VALUE_JUNCTION]       = { .name = "temp_junction", DEGREES, 1,   150,    "temperature_junction_c", "Hotspot",  VALUE_JUNCTION_LIMIT, 100,  { -15, -5 } },
	[VALUE_JUNCTION_LIMIT] = { .name = NULL,            DEGREES, 40,  150 },
	[VALUE_MEM_TEMP]       = { .name = "temp_mem",      DEGREES, 1,   150,    "temperature_memory_c",   "Mem temp", VALUE_MEM_TEMP_LIMIT, 100,  { -15, -5 } },
	[VALUE_MEM_TEMP_LIMIT] = { .name = NULL,            DEGREES, 40,  150 },
	[VALUE_POWER]          = { .name = "power",         WATTS,   0,   2500,   "power_w",                NULL,       VALUE_POWER_LIMIT,    0,    { 90, 100 } },
	[VALUE_POWER_LIMIT]    = { .name = "power_limit",   WATTS,   2,   2500,   "power_limit_w",          NULL,       VALUE_POWER_LIMIT },
	[VALUE_FAN]            = { .name = "fan",           RPM,     0,   30000,  "fan_rpm",                "Fan",      VALUE_FAN_MAX,        3000 },
	[VALUE_FAN_MAX]        = { .name = NULL,            RPM,     100, 30000 },
	/* NVIDIA's fan percentage can pass 100. */
	[VALUE_FAN_PERCENT]    = { .name = NULL,            PERCENT, 0,   200,    "fan_percent",            "Fan",      0,                    100 },
	[VALUE_THROTTLE]       = { .name = "throttle",      STRING,  0,   255,    "throttle" },
	[VALUE_PSTATE]         = { .name = "pstate",        STRING,  0,   15,     "performance_state" },
	[VALUE_AWAKE]          = { .name = "awake",         SECONDS, 0,   1e10,   "awake_s" },

	[SHOW_TOP_BUSY]        = { .name = "top_busy",      LOAD },
	[SHOW_TOP]             = { .name = "top",           STRING },
	[SHOW_MEM_TOP]         = { .name = "mem_top",       STRING },
	[SHOW_HOLDERS]         = { .name = "holders",       STRING },
	[SHOW_GRAPH]           = { .name = "graph",         GRAPH },
	[SHOW_BAR]             = { .name = "bar",           GAUGE },
	[SHOW_LABEL]           = { .name = "label",         STRING },
	[SHOW_PIN]             = { .name = "pin",           STRING },
	[SHOW_NAME]            = { .name = "name",          STRING },
	[SHOW_VENDOR]          = { .name = "vendor",        STRING },
	[SHOW_DRIVER]          = { .name = "driver",        STRING },
	[SHOW_ENGINES]         = { .name = "engines",       TABLE },
	[SHOW_PROCESSES]       = { .name = "processes",     TABLE },
	[SHOW_DETAILS]         = { .name = "details",       TABLE },
};
/* clang-format on */

enum value
value_find(const char *name, size_t length)
{
	enum value each = 0;

	while (each < ROW_COUNT &&
	       !(values[each].name && strlen(values[each].name) == length &&
	         !strncmp(values[each].name, name, length)))
		each++;
	return each;
}

uint64_t
value_wants(enum value value)
{
	if (value == SHOW_TOP || value == SHOW_TOP_BUSY ||
	    value == SHOW_MEM_TOP)
		return WANT_PROCESSES;
	/* The details have no room for the rest. */
	if (value == SHOW_DETAILS)
		return WANT_EVERYTHING &
		       ~(WANT(VALUE_MEM_BUSY) | WANT(VALUE_FREQ_MAX) |
		         WANT(VALUE_MEM_FREQ) | WANT(VALUE_PSTATE) |
		         WANT(VALUE_MEM_FREE) | WANT_NPUS);
	/* The loads and most of a device's names are read without a want. */
	return values[value].most > 0 ||
	                       WANT(value) & (WANT_NAME | WANT_PROCESSES |
	                                      WANT_HOLDERS)
	               ? WANT(value)
	               : 0;
}

const char *
value_unit(enum value value)
{
	static const char *const units[] = { "%",  "%", "",    "MHz",
		                             "°C", "W", "rpm", "s" };

	return values[value].type < STRING ? units[values[value].type] : "";
}

double
value_if_possible(enum value value, double number)
{
	return number >= values[value].least && number <= values[value].most
	               ? number
	               : UNKNOWN;
}

void
values_clear(double value[VALUE_COUNT])
{
	for (size_t i = 0; i < VALUE_COUNT; i++)
		value[i] = UNKNOWN;
}

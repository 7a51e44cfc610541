#include "nvml_values.h"

#define VERSIONED(value, version) (sizeof(value) | (version) << 24)
#define STEADY                                                                 \
	(WANT(VALUE_FREQ_MAX) | WANT(VALUE_MEM_FREQ_MAX) |                     \
	 WANT(VALUE_POWER_LIMIT))

enum { MEMORY_FIELD = 82, SLOWDOWN_FIELD = 194, WORKING_FIELD = 196 };
enum { SHUTDOWN_THRESHOLD, SLOWDOWN_THRESHOLD, WORKING_THRESHOLD = 3 };

struct field {
	unsigned id, scope;
	int64_t time_us, latency_us;
	unsigned type, error, celsius, high_half;
};

/* clang-format off */
/*
 * A value comes from the first of its rows that gives a possible number. In the
 * clock calls, `which` is 0 for the graphics clock and 2 for the memory's.
 */
static const struct number {
	struct nvml_call call;
	double scale;
	enum value value;
} numbers[] = {
	{ { "ClockInfo",            NVML_WHICH_ANSWER, 0, 0 }, 1,    VALUE_FREQ },
	{ { "MaxClockInfo",         NVML_WHICH_ANSWER, 0, 0 }, 1,    VALUE_FREQ_MAX },
	{ { "ClockInfo",            NVML_WHICH_ANSWER, 2, 0 }, 1,    VALUE_MEM_FREQ },
	{ { "MaxClockInfo",         NVML_WHICH_ANSWER, 2, 0 }, 1,    VALUE_MEM_FREQ_MAX },
	{ { "Temperature",          NVML_WHICH_ANSWER, 0, 0 }, 1,    VALUE_TEMP },
	{ { "PowerUsage",           NVML_ANSWER,       0, 0 }, 1e-3, VALUE_POWER },
	{ { "EnforcedPowerLimit",   NVML_ANSWER,       0, 0 }, 1e-3, VALUE_POWER_LIMIT },
	{ { "FanSpeed",             NVML_ANSWER,       0, 0 }, 1,    VALUE_FAN_PERCENT },
	{ { "PerformanceState",     NVML_ANSWER,       0, 0 }, 1,    VALUE_PSTATE },
};
/* clang-format on */

/* Older drivers lack MemoryInfo_v2, and have only MemoryInfo. */
static void
read_memory(struct nvml *nvml, double *value)
{
	struct {
		unsigned version;
		uint64_t total, reserved, free, used;
	} memory = { .version = VERSIONED(memory, 2) };
	uint64_t total_free_used[3] = { 0 };

	if (NVML_GET(nvml, "MemoryInfo_v2", memory)) {
		if (NVML_GET(nvml, "MemoryInfo", total_free_used))
			return;
		memory.total = total_free_used[0];
		memory.free = total_free_used[1];
		memory.used = total_free_used[2];
	}
	value[VALUE_MEM_TOTAL] =
		value_if_possible(VALUE_MEM_TOTAL, (double)memory.total);
	if (!memory.total)
		return;
	value[VALUE_MEM] = value_if_possible(VALUE_MEM, (double)memory.used);
	value[VALUE_MEM_FREE] =
		value_if_possible(VALUE_MEM_FREE, (double)memory.free);
}

/* The lowest of the fields that is possible as that value; or UNKNOWN. */
static double
read_fields(struct nvml *nvml, enum value value, struct field *fields,
            size_t count)
{
	/* This call takes a count of fields where others take `which`. */
	struct nvml_call call = { "FieldValues", NVML_WHICH_ANSWER, (int)count,
		                  0 };
	double lowest = UNKNOWN;

	if (nvml_get(nvml, call, fields, count * sizeof(*fields)))
		return UNKNOWN;
	for (size_t i = 0; i < count; i++)
		if (!fields[i].error)
			lowest = known_min(
				lowest,
				value_if_possible(value, fields[i].celsius));
	return lowest;
}

static double
read_threshold(struct nvml *nvml, int which)
{
	struct nvml_call call = { "TemperatureThreshold", NVML_WHICH_ANSWER,
		                  which, 0 };
	unsigned celsius = 0;

	nvml_get(nvml, call, &celsius, sizeof(celsius));
	return value_if_possible(VALUE_TEMP_LIMIT, celsius);
}

/* Where throttling begins, or failing that, where the card shuts down. */
static double
read_limit(struct nvml *nvml)
{
	struct field fields[] = { { .id = SLOWDOWN_FIELD },
		                  { .id = WORKING_FIELD } };
	double limit = known_min(read_threshold(nvml, SLOWDOWN_THRESHOLD),
	                         read_threshold(nvml, WORKING_THRESHOLD));

	if (isnan(limit))
		limit = read_fields(nvml, VALUE_TEMP_LIMIT, fields,
		                    LENGTH(fields));
	return isnan(limit) ? read_threshold(nvml, SHUTDOWN_THRESHOLD) : limit;
}

static void
read_temperatures(struct nvml *nvml, uint64_t wants, double *value)
{
	struct {
		unsigned version;
		int sensor, celsius;
	} core = { .version = VERSIONED(core, 1) };

	if (wants & WANT(VALUE_TEMP) && !NVML_GET(nvml, "TemperatureV", core))
		value[VALUE_TEMP] = value_if_possible(VALUE_TEMP, core.celsius);
	if (wants & WANT(VALUE_MEM_TEMP))
		value[VALUE_MEM_TEMP] =
			read_fields(nvml, VALUE_MEM_TEMP,
		                    &(struct field){ .id = MEMORY_FIELD }, 1);
}

static double
read_throttle(struct nvml *nvml)
{
	uint64_t mask = 0;

	if (NVML_GET(nvml, "CurrentClocksEventReasons", mask) &&
	    NVML_GET(nvml, "CurrentClocksThrottleReasons", mask))
		return UNKNOWN;
	/* 0x8 is any slowdown by the hardware, so it comes with 0x40 (heat). */
	return (mask & 0x4 ? THROTTLE_POWER : 0) |
	       (mask & 0x60 ? THROTTLE_THERMAL : 0) |
	       (mask & 0x80 || (mask & 0x48) == 0x8 ? THROTTLE_OTHER : 0);
}

void
nvml_values_read(struct nvml_values *kept, struct nvml *nvml, uint64_t wants,
                 double *value, uint64_t now_ns)
{
	bool is_steady =
		kept->wants == wants && now_ns - kept->steady_ns < STEADY_NS;

	kept->wants = wants;
	wants = reading_needs(wants);
	if (wants & WANT_HEAT)
		wants |= WANT(VALUE_TEMP) | WANT(VALUE_TEMP_LIMIT);
	if (!is_steady)
		kept->steady_ns = now_ns;
	if (wants & WANT_MEMORY)
		read_memory(nvml, value);
	read_temperatures(nvml, wants, value);
	if (wants & WANT(VALUE_TEMP_LIMIT))
		value[VALUE_TEMP_LIMIT] = is_steady
		                                  ? kept->last[VALUE_TEMP_LIMIT]
		                                  : read_limit(nvml);
	if (wants & WANT(VALUE_THROTTLE))
		value[VALUE_THROTTLE] = read_throttle(nvml);
	for (const struct number *row = numbers;
	     row < numbers + LENGTH(numbers); row++) {
		unsigned number = 0;

		if (!(wants & WANT(row->value)) || !isnan(value[row->value]))
			continue;
		if (is_steady && STEADY & WANT(row->value))
			value[row->value] = kept->last[row->value];
		else if (!nvml_get(nvml, row->call, &number, sizeof(number)) &&
		         (number || row->value != VALUE_POWER))
			value[row->value] = value_if_possible(
				row->value, number * row->scale);
	}
	memcpy(kept->last, value, sizeof(kept->last));
}

#include "scale.h"

#define COLDEST 30 /* °C, where a temperature's range starts */

static double
find_top(const struct gpu *gpu, enum value value)
{
	const struct value_row *row = &values[value];

	if (row->type == LOAD)
		return 100;
	if (row->top && !isnan(gpu->value[row->top]))
		return gpu->value[row->top];
	return row->usual_top > 0 ? row->usual_top : UNKNOWN;
}

uint64_t
scale_wants(enum value value)
{
	return value_wants(values[value].top);
}

double
scale_percent(const struct gpu *gpu, enum value value, double number)
{
	double least = values[value].type == DEGREES ? COLDEST : 0;
	double percent =
		100 * (number - least) / (find_top(gpu, value) - least);

	return percent < 0 ? 0 : at_most(100, percent);
}

/* Compares the number as rounded for print. A low limit has less hysteresis. */
static bool
reaches(double number, double limit, bool did_before)
{
	return number + 0.5 >=
	       limit - (did_before ? at_most(HYSTERESIS, limit / 4) : 0);
}

enum level
scale_level(struct limits limits, double number, enum level before)
{
	if (reaches(number, limits.critical, before >= LEVEL_CRITICAL))
		return LEVEL_CRITICAL;
	return reaches(number, limits.warning, before >= LEVEL_WARNING)
	               ? LEVEL_WARNING
	               : LEVEL_NORMAL;
}

static double
from_top(double limit, double top)
{
	if (limit == 0)
		return UNKNOWN;
	return limit < 0 ? top + limit : top * limit / 100;
}

enum level
scale_own_level(const struct style *style, const struct gpu *gpu,
                enum value value, double number, enum level before)
{
	struct limits limits, usual = { WARNING_PERCENT, CRITICAL_PERCENT };

	if (value == VALUE_MEM || value == VALUE_MEM_FREE) {
		value = VALUE_MEM_PERCENT;
		number = gpu->value[value];
	}
	if (values[value].type == LOAD) {
		value = VALUE_BUSY;
	} else {
		double top = find_top(gpu, value);

		usual.warning = from_top(values[value].levels.warning, top);
		usual.critical = from_top(values[value].levels.critical, top);
	}
	limits = style->limits[value];
	if (isnan(limits.warning))
		limits.warning = usual.warning;
	if (isnan(limits.critical) && usual.critical >= limits.warning)
		limits.critical = usual.critical;
	return scale_level(limits, number, before);
}

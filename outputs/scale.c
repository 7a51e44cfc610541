#include "scale.h"

#define NONE VALUE_COUNT
#define COLDEST 30 /* °C */

/* clang-format off */
/* A number with no row is a load. */
static const struct scale {
	enum value top;       /* that ends its range */
	double least, most;   /* the second stands in for an unknown top */
	struct limits limits; /* in percent of the range; or if negative, below its top */
} scales[VALUE_COUNT] = {
	[VALUE_MEM]            = { VALUE_MEM_TOTAL,      0,       UNKNOWN, { 80, 95 } },
	[VALUE_MEM_TOTAL]      = { VALUE_MEM_TOTAL,      0,       UNKNOWN, { UNKNOWN, UNKNOWN } },
	[VALUE_MEM_PERCENT]    = { NONE,                 0,       100,     { 80, 95 } },
	[VALUE_FREQ]           = { VALUE_FREQ_MAX,       0,       UNKNOWN, { UNKNOWN, UNKNOWN } },
	[VALUE_FREQ_MAX]       = { VALUE_FREQ_MAX,       0,       UNKNOWN, { UNKNOWN, UNKNOWN } },
	[VALUE_MEM_FREQ]       = { VALUE_MEM_FREQ_MAX,   0,       UNKNOWN, { UNKNOWN, UNKNOWN } },
	[VALUE_TEMP]           = { VALUE_TEMP_LIMIT,     COLDEST, 100,     { -15, -5 } },
	[VALUE_TEMP_LIMIT]     = { VALUE_TEMP_LIMIT,     COLDEST, 100,     { UNKNOWN, UNKNOWN } },
	[VALUE_JUNCTION]       = { VALUE_JUNCTION_LIMIT, COLDEST, 100,     { -15, -5 } },
	[VALUE_MEM_TEMP]       = { VALUE_MEM_TEMP_LIMIT, COLDEST, 100,     { -15, -5 } },
	[VALUE_POWER]          = { VALUE_POWER_LIMIT,    0,       UNKNOWN, { 90, 100 } },
	[VALUE_POWER_LIMIT]    = { VALUE_POWER_LIMIT,    0,       UNKNOWN, { UNKNOWN, UNKNOWN } },
	[VALUE_FAN]            = { VALUE_FAN_MAX,        0,       3000,    { UNKNOWN, UNKNOWN } },
	[VALUE_FAN_PERCENT]    = { NONE,                 0,       100,     { UNKNOWN, UNKNOWN } },
};
static const struct scale load_scale = { NONE, 0, 100, { WARNING_PERCENT, CRITICAL_PERCENT } };
/* clang-format on */

static const struct scale *
find_scale(enum value value)
{
	return value < VALUE_COUNT && scales[value].top ? &scales[value]
	                                                : &load_scale;
}

static double
find_top(const struct scale *scale, const struct gpu *gpu)
{
	return scale->top == NONE || isnan(gpu->value[scale->top])
	               ? scale->most
	               : gpu->value[scale->top];
}

uint64_t
scale_wants(enum value value)
{
	return find_scale(value)->top == NONE ? 0
	                                      : WANT(find_scale(value)->top);
}

double
scale_percent(const struct gpu *gpu, enum value value, double number)
{
	const struct scale *scale = find_scale(value);
	double percent = 100 * (number - scale->least) /
	                 (find_top(scale, gpu) - scale->least);

	return percent < 0 ? 0 : at_most(100, percent);
}

/* A number counts as it is printed, rounded. A low limit has less room below.
 */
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
	return limit < 0 ? top + limit : top * limit / 100;
}

enum level
scale_own_level(const struct style *style, const struct gpu *gpu,
                enum value value, double number, enum level before)
{
	const struct scale *scale;
	struct limits limits;
	double top;

	if (value == VALUE_MEM) {
		value = VALUE_MEM_PERCENT;
		number = gpu->value[value];
	}
	scale = find_scale(value);
	top = find_top(scale, gpu);
	limits = style->limits[scale == &load_scale ? VALUE_BUSY : value];
	if (isnan(limits.warning))
		limits.warning = from_top(scale->limits.warning, top);
	if (isnan(limits.critical) &&
	    from_top(scale->limits.critical, top) > limits.warning)
		limits.critical = from_top(scale->limits.critical, top);
	return scale_level(limits, number, before);
}

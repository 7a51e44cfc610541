#include "parsers.h"

#define BIT(number) (UINT64_C(1) << (number))
#define CPU_BITS (BIT(21) | BIT(33) | BIT(46)) /* about an APU's CPU */
#define HOTSPOT_BIT BIT(36) /* RDNA 3 sets it at any temperature */
#define NEAR_LIMIT 5        /* °C */
#define NPU_COLUMNS 8

/* clang-format off */
/* Offsets in gpu_metrics, which differ by minor version too. 0 is no field. */
static const struct layout {
	unsigned char major, minor;
	size_t size, hotspot, mask, counters, npu_load, gpu_power, video;
} layouts[] = {
	{ 1, 3, .size = 120, .mask = 112, .hotspot = 6, .video = 20 },
	{ 2, 1, .size = 120, .video = 30 },
	{ 2, 2, .size = 128, .mask = 120, .video = 30 },
	{ 2, 3, .size = 152, .mask = 120 },
	{ 2, 4, .size = 168, .mask = 120 },
	{ 3, 0, .size = 264, .counters = 228, .npu_load = 46, .gpu_power = 124, .video = 44 },
	{ 0 },
};

/* The throttle reason for each 16 bits of the mask, and for each counter. */
static const unsigned mask_reasons[] = {
	THROTTLE_POWER, THROTTLE_CURRENT, THROTTLE_THERMAL, THROTTLE_OTHER,
};
static const unsigned counter_reasons[] = {
	THROTTLE_THERMAL, THROTTLE_POWER, THROTTLE_POWER, THROTTLE_POWER,
	0 /* the CPU's heat */, THROTTLE_THERMAL, THROTTLE_THERMAL,
};
/* clang-format on */

/* False for a field of all ones, which the firmware has not filled in. */
static bool
field(const char *at, size_t size, uint64_t *number)
{
	*number = 0;
	for (size_t i = size; i--;)
		*number = *number << 8 | (unsigned char)at[i];
	return *number != UINT64_MAX >> (64 - 8 * size);
}

/* NULL if the file is cut short or garbled. Other versions get the last row. */
static const struct layout *
find_layout(const struct contents *file)
{
	const struct layout *layout = layouts;
	const char *bytes = file->bytes;
	uint64_t size;

	if (file->length < 4 || !field(bytes, 2, &size) ||
	    size > (uint64_t)file->length)
		return NULL;
	while (layout->size && (layout->major != (unsigned char)bytes[2] ||
	                        layout->minor != (unsigned char)bytes[3]))
		layout++;
	return size >= layout->size ? layout : NULL;
}

static double
reasons_in_mask(const struct contents *file, const struct layout *layout)
{
	uint64_t mask, hotspot;
	unsigned reasons = 0;

	if (!field(file->bytes + layout->mask, 8, &mask))
		return UNKNOWN;
	mask &= ~CPU_BITS;
	if (layout->hotspot &&
	    field(file->bytes + layout->hotspot, 2, &hotspot) && hotspot &&
	    (double)hotspot < file->hot_celsius - NEAR_LIMIT)
		mask &= ~HOTSPOT_BIT;
	for (size_t i = 0; i < LENGTH(mask_reasons); i++)
		if (mask >> 16 * i & 0xffff)
			reasons |= mask_reasons[i];
	return reasons;
}

/* Each counter has the time for which one limit has held the clock down. */
static double
reasons_in_counters(const char *counters, struct throttle_times *last)
{
	bool had_counts = last->is_set;
	unsigned reasons = 0;

	last->is_set = false;
	for (size_t i = 0; i < LENGTH(counter_reasons); i++) {
		uint64_t count;

		if (!field(counters + 4 * i, 4, &count))
			continue;
		if (count > last->each[i])
			reasons |= counter_reasons[i];
		last->each[i] = (uint32_t)count;
		last->is_set = true;
	}
	return had_counts && last->is_set ? reasons : UNKNOWN;
}

double
metrics_throttle(const struct contents *file)
{
	const struct layout *layout = find_layout(file);

	if (!layout)
		return UNKNOWN;
	if (layout->counters)
		return reasons_in_counters(file->bytes + layout->counters,
		                           file->times);
	return layout->mask ? reasons_in_mask(file, layout) : ABSENT;
}

/* The field at that offset: ABSENT if the layout has none, or else UNKNOWN. */
static double
number_at(const char *bytes, size_t offset, size_t size)
{
	uint64_t number;

	if (!offset)
		return ABSENT;
	return field(bytes + offset, size, &number) ? (double)number : UNKNOWN;
}

double
metrics_gpu_power(const struct contents *file)
{
	const struct layout *layout = find_layout(file);

	return layout ? number_at(file->bytes, layout->gpu_power, 4) : UNKNOWN;
}

double
metrics_npu_load(const struct contents *file)
{
	const struct layout *layout = find_layout(file);
	double load = layout && !layout->npu_load ? ABSENT : UNKNOWN;

	for (size_t i = 0; layout && layout->npu_load && i < NPU_COLUMNS; i++) {
		double percent =
			number_at(file->bytes, layout->npu_load + 2 * i, 2);

		load = percent <= 100 ? known_max(load, percent) : load;
	}
	return load;
}

double
metrics_video_load(const struct contents *file)
{
	const struct layout *layout = find_layout(file);
	double percent =
		layout ? number_at(file->bytes, layout->video, 2) : UNKNOWN;

	/* Version 2 gives hundredths of a percent. */
	percent /= layout && layout->major == 2 ? 100 : 1;
	return percent <= 100 ? percent : UNKNOWN;
}

/* In MHz; UNKNOWN where the list does not say. */
struct levels {
	double lowest, highest, in_use;
};

/* A level is a line like "1: 800Mhz *", where the star marks the one in use. */
static struct levels
parse_levels(const char *text)
{
	struct levels levels = { UNKNOWN, UNKNOWN, UNKNOWN };

	while ((text = strchr(text, ':'))) {
		uint64_t megahertz;

		text += 1 + strspn(text + 1, " \t");
		if (!parse_u64(&text, &megahertz))
			continue;
		levels.lowest = known_min(levels.lowest, (double)megahertz);
		levels.highest = known_max(levels.highest, (double)megahertz);
		if (text[strcspn(text, "*\n")] == '*')
			levels.in_use =
				known_max(levels.in_use, (double)megahertz);
	}
	return levels;
}

double
levels_highest(const struct contents *file)
{
	return parse_levels(file->bytes).highest;
}

double
levels_current(const struct contents *file)
{
	return parse_levels(file->bytes).in_use;
}

bool
levels_at_lowest(const char *text)
{
	struct levels levels = parse_levels(text);

	return levels.in_use == levels.lowest && levels.lowest < levels.highest;
}

/* A region is a line like "drm/0000:03:00.0/vram0 12884901888". */
double
dmem_vram(const struct contents *file)
{
	const char *text = file->bytes;
	char region[PATH_SIZE];
	double sum = UNKNOWN;
	uint64_t bytes;

	PRINT(region, "drm/%s/vram", file->id);
	while ((text = strstr(text, region))) {
		text += strcspn(text, " ");
		text += *text == ' ';
		if (parse_u64(&text, &bytes))
			sum = known_sum(sum, (double)bytes);
	}
	return sum;
}

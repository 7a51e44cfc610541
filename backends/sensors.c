#include <fnmatch.h>

#include "fs.h"
#include "sensors.h"

#define HW "hwmon/hwmon*/"
/* Intel's energy register wraps unless it is read: in 14 minutes at 300 W. */
#define LONGEST_TOTAL_GAP_NS (600 * SECOND)

enum {
	TOUCHES = 1 << 0,
	IS_TOTAL = 1 << 1,     /* the value is its growth in a second */
	ADDS_ON_IGPU = 1 << 2, /* an APU's VRAM is only what was set aside */
};

/* clang-format off */
/*
 * A file may exist and be dead, so a value comes from the first of its rows
 * that gives a possible reading. Of a row's files, the highest counts.
 */
static const struct row {
	const char *driver;
	const char *pattern; /* under the device */
	double scale;
	enum value value;
	unsigned flags;
} rows[] = {
	{ "amdgpu",    "mem_info_vram_used",        1,        VALUE_MEM,         0 },
	{ "amdgpu",    "mem_info_gtt_used",         1,        VALUE_MEM,         ADDS_ON_IGPU },
	{ "amdgpu",    "mem_info_vram_total",       1,        VALUE_MEM_TOTAL,   0 },
	{ "amdgpu",    "mem_info_gtt_total",        1,        VALUE_MEM_TOTAL,   ADDS_ON_IGPU },
	{ "intel_vpu", "npu_memory_utilization",    1,        VALUE_MEM,         0 },
	{ "i915",      "drm/card*/gt_act_freq_mhz", 1,        VALUE_FREQ,        0 },
	{ "xe",        "tile*/gt*/freq0/act_freq",  1,        VALUE_FREQ,        TOUCHES },
	{ "intel_vpu", "npu_current_frequency_mhz", 1,        VALUE_FREQ,        TOUCHES },
	{ "*",         "devfreq/*/cur_freq",        1e-6,     VALUE_FREQ,        0 },
	{ "*",         HW "freq1_input",            1e-6,     VALUE_FREQ,        TOUCHES },
	{ "xe",        HW "temp2_input",            1e-3,     VALUE_TEMP,        TOUCHES },
	{ "*",         HW "temp1_input",            1e-3,     VALUE_TEMP,        TOUCHES },
	{ "*",         HW "power1_average",         1e-6,     VALUE_POWER,       TOUCHES },
	{ "*",         HW "power1_input",           1e-6,     VALUE_POWER,       TOUCHES },
	{ "*",         HW "energy1_input",          1e-6,     VALUE_POWER,       TOUCHES | IS_TOTAL },
	{ "xe",        HW "energy2_input",          1e-6,     VALUE_POWER,       TOUCHES | IS_TOTAL },
	{ "*",         HW "fan*_input",             1,        VALUE_FAN,         TOUCHES },
	{ "nouveau",   HW "pwm[0-9]",               1,        VALUE_FAN_PERCENT, TOUCHES },
	{ "*",         HW "pwm[0-9]",               1 / 2.55, VALUE_FAN_PERCENT, TOUCHES },
};

/* What working hardware can give. A dead sensor reads 0, or all ones. */
static const struct {
	double least, most;
} possible[VALUE_COUNT] = {
	[VALUE_MEM]         = { 0,    0x1p50 },
	[VALUE_MEM_TOTAL]   = { 1,    0x1p50 },
	[VALUE_FREQ]        = { 0,    10000 },
	[VALUE_TEMP]        = { 1,    150 },
	[VALUE_POWER]       = { 0.05, 2500 },
	[VALUE_FAN]         = { 0,    30000 },
	[VALUE_FAN_PERCENT] = { 0,    100.1 },
};
/* clang-format on */

struct sensor {
	const struct row *row;
	char name[96];
	int fd;
	double reading, total;
	uint64_t total_ns;
};

/*
 * A fan's duty stands in for its speed. It is not shown beside one, since real
 * cards give 0% for a fan that turns and 30% for one that does not.
 */
static enum value
purpose(const struct row *row)
{
	return row->value == VALUE_FAN_PERCENT ? VALUE_FAN : row->value;
}

static bool
is_wanted(const struct row *row, const struct device *dev, unsigned wants)
{
	unsigned bit = WANT(purpose(row));

	return wants & (bit & WANT_MEMORY ? WANT_MEMORY : bit) &&
	       (!(row->flags & ADDS_ON_IGPU) || dev->is.kind == KIND_IGPU) &&
	       fnmatch(row->driver, dev->is.driver, 0) == 0;
}

/* i915 has a hwmon for each of its parts, beside the one for the card. */
static bool
is_whole_device(const char *path)
{
	char dir[PATH_SIZE], name[NAME_SIZE];

	copy_string(dir, (size_t)(last_part(path) - path), path);
	fs_read(NULL, dir, "name", name, sizeof(name));
	return !strstr(name, "_gt");
}

bool
sensors_have(const struct sensors *sensors, enum value value)
{
	for (size_t i = 0; i < sensors->count; i++)
		if (sensors->each[i].row->value == value)
			return true;
	return false;
}

static void
drop_unwanted(struct sensors *sensors, const struct device *dev, unsigned wants)
{
	size_t before = sensors->count;

	sensors->count = 0;
	for (size_t i = 0; i < before; i++)
		if (is_wanted(sensors->each[i].row, dev, wants))
			sensors->each[sensors->count++] = sensors->each[i];
		else
			fs_close(&sensors->each[i].fd);
}

void
sensors_find(struct sensors *sensors, const struct device *dev, unsigned wants)
{
	size_t at = 0; /* they are kept in the order of the rows */

	drop_unwanted(sensors, dev, wants);

	for (const struct row *row = rows; row < rows + LENGTH(rows); row++) {
		struct paths found = { 0 };
		size_t first = at;

		while (at < sensors->count && sensors->each[at].row == row)
			at++;
		if (at == first && is_wanted(row, dev, wants))
			found = fs_list(dev->dir, row->pattern);
		for (size_t i = 0; i < found.count; i++) {
			struct sensor *sensor;

			if (!is_whole_device(found.path[i]))
				continue;
			sensors->each =
				reserve(sensors->each, &sensors->room,
			                sensors->count + 1, sizeof(*sensor));
			sensor = &sensors->each[at];
			memmove(sensor + 1, sensor,
			        (sensors->count++ - at++) * sizeof(*sensor));
			*sensor = (struct sensor){ .row = row,
				                   .reading = UNKNOWN };
			COPY_STRING(sensor->name,
			            found.path[i] + strlen(dev->dir) + 1);
		}
		free(found.path);
	}
}

bool
sensors_touch(const struct sensors *sensors)
{
	for (size_t i = 0; i < sensors->count; i++)
		if (sensors->each[i].row->flags & TOUCHES)
			return true;
	return false;
}

/* The rate per second at which a running total grows. */
static double
rate(struct sensor *sensor, double total)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t gap_ns = now_ns - sensor->total_ns;
	double growth = total - sensor->total;
	bool is_valid =
		sensor->total_ns && gap_ns && gap_ns <= LONGEST_TOTAL_GAP_NS;

	/* A failed read gives 0, which must not become the next baseline. */
	if (!(total > 0))
		return UNKNOWN;
	sensor->total = total;
	sensor->total_ns = now_ns;
	return is_valid ? growth * 1e9 / (double)gap_ns : UNKNOWN;
}

static double
read_sensor(struct sensor *sensor, const struct device *dev)
{
	const struct row *row = sensor->row;
	double number =
		fs_number(&sensor->fd, dev->dir, sensor->name) * row->scale;

	if (row->flags & IS_TOTAL)
		number = rate(sensor, number);
	return number >= possible[row->value].least &&
	                       number <= possible[row->value].most
	               ? number
	               : UNKNOWN;
}

void
sensors_read(struct sensors *sensors, const struct device *dev, bool touching)
{
	const struct row *giver[VALUE_COUNT] = { 0 };

	for (size_t i = 0; i < sensors->count; i++) {
		struct sensor *sensor = &sensors->each[i];
		const struct row *row = sensor->row,
				 **first = &giver[purpose(row)];

		if (*first && *first != row && !(row->flags & ADDS_ON_IGPU)) {
			sensor->reading = UNKNOWN;
			sensor->total_ns = 0;
		} else if (!!(row->flags & TOUCHES) == touching) {
			sensor->reading = read_sensor(sensor, dev);
		}
		if (!isnan(sensor->reading))
			*first = row;
	}
}

void
sensors_forget(struct sensors *sensors)
{
	for (size_t i = 0; i < sensors->count; i++) {
		if (sensors->each[i].row->flags & TOUCHES) {
			sensors->each[i].reading = UNKNOWN;
			sensors->each[i].total_ns = 0;
		}
	}
}

void
sensors_report(const struct sensors *sensors, struct reading *reading)
{
	double *value = reading->value;

	for (size_t i = 0; i < sensors->count; i++)
		value[sensors->each[i].row->value] = UNKNOWN;
	for (size_t i = 0; i < sensors->count; i++) {
		const struct sensor *sensor = &sensors->each[i];
		double *sum = &value[sensor->row->value];

		*sum = sensor->row->flags & ADDS_ON_IGPU
		               ? *sum + sensor->reading
		               : known_max(*sum, sensor->reading);
	}
	value[VALUE_MEM_PERCENT] =
		at_most(100, 100 * value[VALUE_MEM] / value[VALUE_MEM_TOTAL]);
}

void
sensors_finish(struct sensors *sensors)
{
	for (size_t i = 0; i < sensors->count; i++)
		fs_close(&sensors->each[i].fd);
	free(sensors->each);
}

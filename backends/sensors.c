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
/* For each value, the first row whose file exists is used. */
static const struct row {
	const char *driver;
	const char *pattern; /* under the device */
	double scale;
	enum value value;
	unsigned flags;
} rows[] = {
	{ "amdgpu",    "mem_info_vram_used",        1,    VALUE_MEM,       0 },
	{ "amdgpu",    "mem_info_gtt_used",         1,    VALUE_MEM,       ADDS_ON_IGPU },
	{ "amdgpu",    "mem_info_vram_total",       1,    VALUE_MEM_TOTAL, 0 },
	{ "amdgpu",    "mem_info_gtt_total",        1,    VALUE_MEM_TOTAL, ADDS_ON_IGPU },
	{ "intel_vpu", "npu_memory_utilization",    1,    VALUE_MEM,       0 },
	{ "i915",      "drm/card*/gt_act_freq_mhz", 1,    VALUE_FREQ,      0 },
	{ "xe",        "tile0/gt0/freq0/act_freq",  1,    VALUE_FREQ,      TOUCHES },
	{ "intel_vpu", "npu_current_frequency_mhz", 1,    VALUE_FREQ,      TOUCHES },
	{ "*",         "devfreq/*/cur_freq",        1e-6, VALUE_FREQ,      0 },
	{ "*",         HW "freq1_input",            1e-6, VALUE_FREQ,      TOUCHES },
	{ "xe",        HW "temp2_input",            1e-3, VALUE_TEMP,      TOUCHES },
	{ "*",         HW "temp1_input",            1e-3, VALUE_TEMP,      TOUCHES },
	{ "*",         HW "power1_average",         1e-6, VALUE_POWER,     TOUCHES },
	{ "*",         HW "power1_input",           1e-6, VALUE_POWER,     TOUCHES },
	{ "*",         HW "energy1_input",          1e-6, VALUE_POWER,     TOUCHES | IS_TOTAL },
	{ "xe",        HW "energy2_input",          1e-6, VALUE_POWER,     TOUCHES | IS_TOTAL },
	{ "*",         HW "fan1_input",             1,    VALUE_FAN,       TOUCHES },
};
/* clang-format on */

struct sensor {
	const struct row *row;
	char name[96];
	int fd;
	double reading, total;
	uint64_t total_ns;
};

static bool
is_wanted(const struct row *row, const struct device *dev, unsigned wants)
{
	return wants & (WANT(row->value) & WANT_MEMORY ? WANT_MEMORY
	                                               : WANT(row->value)) &&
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

static bool
has_row(const struct sensors *sensors, const struct row *row)
{
	for (size_t i = 0; i < sensors->count; i++)
		if (sensors->each[i].row == row)
			return true;
	return false;
}

void
sensors_find(struct sensors *sensors, const struct device *dev, unsigned wants)
{
	for (const struct row *row = rows; row < rows + LENGTH(rows); row++) {
		struct sensor *sensor;
		char path[PATH_SIZE];

		if (has_row(sensors, row) || !is_wanted(row, dev, wants) ||
		    sensors_have(sensors, row->value) !=
		            !!(row->flags & ADDS_ON_IGPU) ||
		    !fs_find(path, dev->dir, row->pattern, is_whole_device))
			continue;
		sensors->each = reserve(sensors->each, &sensors->room,
		                        sensors->count + 1, sizeof(*sensor));
		sensor = &sensors->each[sensors->count++];
		*sensor = (struct sensor){ .row = row, .reading = UNKNOWN };
		COPY_STRING(sensor->name, path + strlen(dev->dir) + 1);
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
	bool is_valid = sensor->total_ns && gap_ns && growth >= 0 &&
	                gap_ns <= LONGEST_TOTAL_GAP_NS;

	sensor->total = total;
	sensor->total_ns = now_ns;
	return is_valid ? growth * 1e9 / (double)gap_ns : UNKNOWN;
}

void
sensors_read(struct sensors *sensors, const struct device *dev, bool touching)
{
	for (size_t i = 0; i < sensors->count; i++) {
		struct sensor *sensor = &sensors->each[i];

		if (!!(sensor->row->flags & TOUCHES) != touching)
			continue;
		sensor->reading =
			fs_number(&sensor->fd, dev->dir, sensor->name) *
			sensor->row->scale;
		if (sensor->row->flags & IS_TOTAL)
			sensor->reading = rate(sensor, sensor->reading);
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

	for (size_t i = 0; i < sensors->count; i++) {
		const struct sensor *sensor = &sensors->each[i];

		if (sensor->row->flags & ADDS_ON_IGPU)
			value[sensor->row->value] += sensor->reading;
		else
			value[sensor->row->value] = sensor->reading;
	}
	value[VALUE_MEM_PERCENT] =
		value[VALUE_MEM_TOTAL] > 0
			? at_most(100, 100 * value[VALUE_MEM] /
	                                       value[VALUE_MEM_TOTAL])
			: UNKNOWN;
}

void
sensors_finish(struct sensors *sensors)
{
	for (size_t i = 0; i < sensors->count; i++)
		fs_close(&sensors->each[i].fd);
	free(sensors->each);
}

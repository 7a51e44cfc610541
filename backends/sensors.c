/* Memory, clock, temperature, power and fan, from the files in drivers.c. */
#include <fnmatch.h>
#include <string.h>
#include <time.h>

#include "backend.h"

/* Intel's energy register wraps unless it is read: in 14 minutes at 300 W. */
#define LONGEST_TOTAL_GAP_NS (600 * SECOND)

static bool
is_wanted(const struct device *dev, const struct sensor_file *file)
{
	bool is_memory =
		file->value >= VALUE_COUNT || WANT(file->value) & WANT_MEMORY;

	return request->wants & (is_memory ? WANT_MEMORY : WANT(file->value)) &&
	       (!(file->flags & IGPU_ONLY) || dev->gpu.kind == IGPU) &&
	       fnmatch(file->driver, dev->gpu.driver, 0) == 0;
}

/* i915 has a hwmon for each of its parts, beside the one for the card. */
static bool
is_whole_device(const char *path)
{
	char dir[PATH_SIZE], name[NAME_SIZE];

	COPY_STRING(dir, path);
	dir[strlen(dir) - strlen(basename(dir))] = '\0';
	read_text(NULL, dir, "name", name, sizeof(name));
	return !strstr(name, "_gt");
}

void
sensors_find(struct device *dev)
{
	for (const struct sensor_file *file = sensor_files; file->driver;
	     file++) {
		struct sensor *sensor = &dev->sensors[file->value];
		char path[PATH_SIZE];

		if (sensor->file || !is_wanted(dev, file) ||
		    !find_path(path, dev->dir, file->pattern, is_whole_device))
			continue;
		*sensor = (struct sensor){ .file = file, .reading = UNKNOWN };
		COPY_STRING(sensor->name, path + strlen(dev->dir) + 1);
	}
}

static bool
touches(const struct sensor *sensor)
{
	return sensor->file && sensor->file->flags & TOUCHES;
}

bool
sensors_touch_hardware(const struct device *dev)
{
	for (size_t i = 0; i < SENSOR_COUNT; i++)
		if (touches(&dev->sensors[i]))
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
sensors_read(struct device *dev, bool touching)
{
	for (size_t i = 0; i < SENSOR_COUNT; i++) {
		struct sensor *sensor = &dev->sensors[i];

		if (!sensor->file || touches(sensor) != touching)
			continue;
		sensor->reading =
			read_number(&sensor->fd, dev->dir, sensor->name) *
			sensor->file->scale;
		if (sensor->file->flags & IS_TOTAL)
			sensor->reading = rate(sensor, sensor->reading);
	}
}

/* What was read before a sleep says nothing of the time after it. */
void
sensors_forget(struct device *dev)
{
	for (size_t i = 0; i < SENSOR_COUNT; i++) {
		if (touches(&dev->sensors[i])) {
			dev->sensors[i].reading = UNKNOWN;
			dev->sensors[i].total_ns = 0;
		}
	}
}

void
sensors_report(struct device *dev)
{
	const struct sensor *sensors = dev->sensors;
	double *value = dev->gpu.value;

	for (size_t i = MEM; i < VALUE_COUNT; i++)
		if (sensors[i].file)
			value[i] = sensors[i].reading;
	/* An APU's VRAM is only the part set aside at boot. */
	if (sensors[MEM].file && sensors[GTT_USED].file)
		value[MEM] += sensors[GTT_USED].reading;
	if (sensors[MEM_TOTAL].file && sensors[GTT_TOTAL].file)
		value[MEM_TOTAL] += sensors[GTT_TOTAL].reading;
	value[MEM_PERCENT] =
		value[MEM_TOTAL] > 0
			? at_most(100, 100 * value[MEM] / value[MEM_TOTAL])
			: UNKNOWN;
}

void
sensors_finish(struct device *dev)
{
	for (size_t i = 0; i < SENSOR_COUNT; i++)
		close_kept(&dev->sensors[i].fd);
}

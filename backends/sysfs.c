/* Drivers that publish a busy figure of their own. */
#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "backend.h"

#define BUSY_TIME "npu_busy_time_us"
#define QUEUE_STATS "gpu_stats"
#define PERCENT "gpu_busy_percent"

/* Only looks for the file: reading it might wake the device. */
static int
find_file(struct device *dev, struct verdict *verdict, const char *name)
{
	char path[PATH_SIZE];

	PRINT(path, "%s/%s", dev->dir, name);
	if (access(path, R_OK) == 0)
		return 0;
	PRINT(verdict->why, "%s: %s", name, strerror(errno));
	return -ENOENT;
}

static int
unreadable(struct device *dev, const char *name)
{
	PRINT(dev->gpu.note, "cannot read %s", name);
	return -EIO;
}

static void
add_counter(struct device *dev, struct span name, struct counter now)
{
	struct gpu *gpu = &dev->gpu;
	size_t at = gpu->engine_count;

	if (at == MAX_ENGINES ||
	    !engine_init(&gpu->engines[at], name, gpu->kind))
		return;
	gpu->engines[at].busy = counter_advance(&dev->sysfs.counters[at], now);
	gpu->engine_count++;
}

static void
sysfs_finish(struct device *dev)
{
	close_kept(&dev->sysfs.fd);
}

static int
busy_time_init(struct device *dev, struct verdict *verdict)
{
	return find_file(dev, verdict, BUSY_TIME);
}

static int
busy_time_sample(struct device *dev, uint64_t now_ns)
{
	double busy_us = read_number(&dev->sysfs.fd, dev->dir, BUSY_TIME);

	now_ns = clock_ns(CLOCK_MONOTONIC);
	if (!(busy_us >= 0))
		return unreadable(dev, BUSY_TIME);
	add_counter(dev, (struct span){ "npu", strlen("npu") },
	            (struct counter){ (uint64_t)busy_us * 1000, now_ns });
	return 0;
}

static int
queue_stats_init(struct device *dev, struct verdict *verdict)
{
	return find_file(dev, verdict, QUEUE_STATS);
}

/* A heading, then rows of queue, timestamp, jobs and run time. */
static int
queue_stats_sample(struct device *dev, uint64_t now_ns)
{
	char text[2048];

	(void)now_ns;
	read_text(&dev->sysfs.fd, dev->dir, QUEUE_STATS, text, sizeof(text));
	for (const char *row = text; (row = strchr(row, '\n'));) {
		struct span name = { row + 1, strcspn(row + 1, " \t\n") };
		uint64_t column[3];
		size_t count = 0;

		row = name.start + name.length;
		do
			row += strspn(row, " \t");
		while (parse_u64(&row, &column[count]) && ++count < 3);
		if (count == 3)
			add_counter(dev, name,
			            (struct counter){ column[2], column[0] });
	}
	return dev->gpu.engine_count ? 0 : unreadable(dev, QUEUE_STATS);
}

static int
percent_init(struct device *dev, struct verdict *verdict)
{
	return find_file(dev, verdict, PERCENT);
}

static double
read_percent(struct device *dev)
{
	double percent = read_number(&dev->sysfs.fd, dev->dir, PERCENT);

	return percent >= 0 && percent <= 100 ? percent : UNKNOWN;
}

/* The figure is the shader core's, whether it draws or computes. */
static void
add_shader(struct gpu *gpu, double busy)
{
	gpu->engines[gpu->engine_count++] =
		(struct engine){ "shader", BUSY, busy };
}

static int
percent_sample(struct device *dev, uint64_t now_ns)
{
	double percent = read_percent(dev);

	(void)now_ns;
	if (isnan(percent))
		return unreadable(dev, PERCENT);
	add_shader(&dev->gpu, percent);
	return 0;
}

static bool
rocm_is_in_use(void)
{
	char path[PATH_SIZE];

	return find_path(path, "/sys/class/kfd/kfd/proc", "*", NULL);
}

bool
floor_is_needed(const struct device *dev)
{
	return !request->source && dev->source == &fdinfo_source &&
	       dev->driver->sources[1] == &percent_source &&
	       (dev->gpu.partial || !dev->clients.has_load || rocm_is_in_use());
}

/* Some APUs always say 100, which is believed only for want of better. */
static bool
is_credible(const struct device *dev)
{
	return dev->sysfs.has_varied || !dev->clients.has_load ||
	       rocm_is_in_use();
}

void
floor_read(struct device *dev, uint64_t now_ns)
{
	double percent = read_percent(dev);

	dev->sysfs.percent_before = dev->sysfs.percent;
	dev->sysfs.percent = percent;
	dev->sysfs.has_varied |= percent < 100;
	if (percent > 0 && is_credible(dev))
		power_saw_work(dev, now_ns, true);
}

void
floor_forget(struct device *dev)
{
	dev->sysfs.percent = dev->sysfs.percent_before = UNKNOWN;
}

/* One read describes a moment, so it takes two to outvote fdinfo. */
void
floor_apply(struct device *dev)
{
	struct gpu *gpu = &dev->gpu;
	double floor = at_most(dev->sysfs.percent_before, dev->sysfs.percent);
	bool outvotes =
		floor > gpu->value[BUSY] && !isnan(dev->sysfs.percent_before);

	if (isnan(floor) || (dev->clients.has_load && !outvotes) ||
	    !is_credible(dev))
		return;
	add_shader(gpu, floor);
	gpu->value[BUSY] = floor;
	gpu->source = percent_source.name;
	gpu->partial = false;
	gpu->note[0] = '\0';
}

const struct source busy_time_source = {
	.name = "sysfs",
	.about = "the driver's total of busy time, with all users' work",
	.init = busy_time_init,
	.sample = busy_time_sample,
	.finish = sysfs_finish,
};

const struct source queue_stats_source = {
	.name = "sysfs",
	.about = "the driver's totals for each queue, with all users' work",
	.init = queue_stats_init,
	.sample = queue_stats_sample,
	.finish = sysfs_finish,
};

const struct source percent_source = {
	.name = "sysfs",
	.about = "the firmware's momentary figure, which leaves out video",
	.init = percent_init,
	.sample = percent_sample,
	.touches_hardware = true,
	.finish = sysfs_finish,
	.needs_no_baseline = true,
};

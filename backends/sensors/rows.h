/* Where each driver publishes each value, and which of that a device has. */
#pragma once

#include "backends/devices/device.h"
#include "parsers.h"

/* A throttle status that names no reason. */
#define THROTTLE_SOME (THROTTLE_OTHER << 1)

enum sensor_flag {
	TOUCHES = 1 << 0,   /* a read restarts the autosuspend timer */
	STEADY = 1 << 1,    /* it seldom changes, so it is seldom read */
	IS_TOTAL = 1 << 2,  /* the value is its growth in a second */
	ON_IGPU = 1 << 3,   /* only an integrated GPU has it */
	ADDS = 1 << 4,      /* its reading is added to the row above */
	IN_RAM = 1 << 5,    /* system memory, so no more than the machine has */
	IS_ZONE = 1 << 6,   /* an SoC's thermal zone, under /sys/class */
	IS_REASON = 1 << 7, /* read only if the status above says so */
	WAKES_GT = 1 << 8,  /* a read wakes an iGPU's engines before Gen12 */
	IN_CGROUP = 1 << 9, /* a file under /sys/fs/cgroup */
	OF_PACKAGE = 1 << 10, /* the processor's, under /sys/class */
	IS_QUERY = 1 << 11,   /* no file, but an ioctl on an Intel card */
	IS_EVENT = 1 << 12,   /* no file, but a perf event */
};

struct sensor_row {
	const char *driver;  /* or a vendor */
	const char *pattern; /* under the device */
	double scale;        /* to bytes, MHz, °C, W, rpm or percent */
	enum value value;
	unsigned flags;
	double (*parse)(const struct contents *file); /* NULL for one number */
};

/* It ends with a row of no driver. */
extern const struct sensor_row sensor_rows[];

/* What the row's pattern is under. */
const char *row_folder(const struct sensor_row *row, const struct device *dev);
bool row_is_wanted(const struct sensor_row *row, const struct device *dev,
                   uint64_t wants);
/* Whether a path that matches the pattern is about the GPU as a whole. */
bool row_takes(const struct sensor_row *row, const char *path);

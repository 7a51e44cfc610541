/* The files that memory, clocks, temperatures, power and fans are read from. */
#pragma once

#include "metrics.h"

enum sensor_flag {
	TOUCHES = 1 << 0,   /* a read restarts the autosuspend timer */
	STEADY = 1 << 1,    /* it seldom changes, so it is seldom read */
	IS_TOTAL = 1 << 2,  /* the value is its growth in a second */
	ON_IGPU = 1 << 3,   /* only an integrated GPU has it */
	ADDS = 1 << 4,      /* to the row above */
	IN_RAM = 1 << 5,    /* so it is no more than the machine has */
	IS_ZONE = 1 << 6,   /* an SoC's thermal zone, under /sys/class */
	IS_REASON = 1 << 7, /* read only if the status above says so */
};

/* A throttle status that names no reason. */
#define THROTTLE_SOME (THROTTLE_OTHER << 1)

struct sensor_row {
	const char *driver;
	const char *pattern; /* under the device */
	double scale;
	enum value value;
	unsigned flags;
	/* For a file that is more than a number. A NUL follows the bytes. */
	double (*parse)(const char *bytes, size_t length, struct memo *memo);
};

/* The last row has no driver. */
extern const struct sensor_row sensor_rows[];

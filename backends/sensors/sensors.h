/* Reads a device's memory, clocks, temperatures, power and fans, by rows.c. */
#pragma once

#include "backends/devices/device.h"
#include "backends/reading.h"
#include "backends/sources/perf.h"

/* Zeroed has found none. */
struct sensors {
	size_t count, room;
	struct sensor *each;
	double ram; /* bytes in the machine, once a sensor needs that */
	double running_freq; /* the last clock above 0, while there is load */
	struct perf energy;  /* of an integrated Intel GPU */
	/* The last value that a call has failed to give, if any; and why. */
	enum value lacking;
	struct verdict lack;
};

/* Adds the wanted sensors that have appeared, and drops the unwanted. */
void sensors_find(struct sensors *sensors, const struct device *dev,
                  const struct request *request);
/* Whether one can be counted on for that value. */
bool sensors_give(const struct sensors *sensors, enum value value);
/* Whether reading any of them restarts the device's autosuspend timer. */
bool sensors_touch(const struct sensors *sensors);
/* Whether a value is unknown only for want of a second read. */
bool sensors_need_another(const struct sensors *sensors);
/* Reads those that touch, or the others. Some are skipped at a low `load`. */
void sensors_read(struct sensors *sensors, const struct device *dev,
                  bool touching, double load);
/* What was read before a sleep says nothing of the time after it. */
void sensors_forget(struct sensors *sensors);
void sensors_report(struct sensors *sensors, struct gpu *gpu);
void sensors_finish(struct sensors *sensors);

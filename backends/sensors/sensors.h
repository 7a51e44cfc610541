/* Reads a device's memory, clocks, temperatures, power and fans, by rows.c. */
#pragma once

#include "backends/source.h"
#include "backends/system/perf.h"

/* Zeroed has found none. */
struct sensors {
	size_t count, room;
	struct sensor *each;
	/* The machine's bytes, and those available, once a sensor needs them.
	 */
	double ram, available;
	double vram; /* bytes on an Intel card, once it has been asked */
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
void sensors_read(struct sensors *sensors, const struct context *ctx,
                  bool touching, double load);
/* After a stop, or a sleep of the device, which also outdates a query. */
void sensors_forget(struct sensors *sensors, bool has_slept);
/* Where no sensor gives a value, that of the source stands. */
void sensors_report(struct sensors *sensors, struct gpu *gpu);
void sensors_finish(struct sensors *sensors);

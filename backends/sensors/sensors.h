/* Reads a device's memory, clocks, temperatures, power and fans, by rows.c. */
#pragma once

#include "backends/source.h"
#include "backends/system/perf.h"

/* Starts zeroed. */
struct sensors {
	size_t count, room;
	struct sensor *each;
	/* Bytes of system memory, total and available, once they are needed. */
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
/* Whether some sensor can be relied on for that value. */
bool sensors_give(const struct sensors *sensors, enum value value);
/* Whether reading any of them restarts the device's autosuspend timer. */
bool sensors_touch(const struct sensors *sensors);
/* Whether a value is unknown only for want of a second read. */
bool sensors_need_another(const struct sensors *sensors);
/* Reads the sensors that touch, or else the others. A low `load` skips some. */
void sensors_read(struct sensors *sensors, const struct context *ctx,
                  bool touching, double load);
/*
 * Forgets the readings that came from touches, after gpubar was stopped or the
 * device slept. Only a sleep outdates the answer to a memory query.
 */
void sensors_forget(struct sensors *sensors, bool has_slept);
/* Writes the sensors' values. Where they have none, the source's stands. */
void sensors_report(struct sensors *sensors, struct gpu *gpu);
void sensors_finish(struct sensors *sensors);

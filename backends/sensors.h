/* Memory, clock, temperature, power and fan, from a table of files. */
#pragma once

#include "device/identify.h"
#include "reading.h"

/* Zeroed has found none. */
struct sensors {
	size_t count, room;
	struct sensor *each;
};

/* Adds the wanted sensors that have appeared, and drops the unwanted. */
void sensors_find(struct sensors *sensors, const struct device *dev,
                  unsigned wants);
bool sensors_have(const struct sensors *sensors, enum value value);
/* Whether reading any of them restarts the device's autosuspend timer. */
bool sensors_touch(const struct sensors *sensors);
/* Reads those that touch hardware, or the others. */
void sensors_read(struct sensors *sensors, const struct device *dev,
                  bool touching);
/* What was read before a sleep says nothing of the time after it. */
void sensors_forget(struct sensors *sensors);
void sensors_report(const struct sensors *sensors, struct reading *reading);
void sensors_finish(struct sensors *sensors);

/* A device's runtime power management, from files that wake nothing. */
#pragma once

#include "backends/devices/device.h"
#include "rest.h"

enum pm_status { PM_UNKNOWN, PM_AWAKE, PM_SUSPENDED, PM_CHANGING };

/* The device's power state at the last pm_update. Starts zeroed. */
struct pm {
	uint64_t now_ns;
	enum pm_status status;
	enum keeper keeper;
	uint64_t suspended_ns; /* it has been suspended ever since; or 0 */
	/* The other fields are private to pm.c. */
	double active_ms, suspended_ms; /* the kernel's totals, or UNKNOWN */
	double delay_ms; /* autosuspend; UNKNOWN if the driver times it */
	char connector[PATH_SIZE]; /* of the display that is the keeper */
	uint64_t settings_due_ns;
	int status_file, active_file, suspended_file; /* they are kept open */
};

/*
 * Reads the state, and tells what has happened since the last call. Without
 * `needs_keeper`, it is taken that the device can suspend.
 */
struct rest_facts pm_update(struct pm *pm, const struct device *dev,
                            bool needs_keeper, uint64_t now_ns);
void pm_finish(struct pm *pm);
/* Reads the status now. */
bool pm_is_awake(const struct device *dev);
bool pm_has_lit_display(const struct device *dev);

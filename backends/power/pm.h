/* A device's runtime power management, from files that wake nothing. */
#pragma once

#include "backends/device/identify.h"
#include "rest.h"

enum pm_status { PM_UNKNOWN, PM_AWAKE, PM_SUSPENDED, PM_CHANGING };

/* Zeroed has read nothing yet. */
struct pm {
	int status_fd, active_fd, suspended_fd, control_fd, delay_fd;
	int display_fd, dpms_fd;
	char connector[PATH_SIZE]; /* of a display that holds the device up */
	uint64_t settings_due_ns;
	double delay_ms;
	bool is_on;       /* power/control forbids a suspend */
	bool unsupported; /* it has no runtime power management */
	enum pm_status status, status_before;
	bool slept; /* from the update before the last until the last */
	double active_ms;
	struct {
		uint64_t ns;
		double active_ms, suspended_ms;
		bool awake, has_times;
	} last; /* at the last pm_facts */
};

/* `has_worked` saves the read, where the device is not going to be touched. */
void pm_update(struct pm *pm, const struct device *dev, bool has_worked);
/* Since the last call. */
struct rest_facts pm_facts(struct pm *pm, const struct device *dev,
                           uint64_t now_ns, const struct rest *rest);
/* These two read the status now. */
bool pm_is_still_awake(struct pm *pm, const struct device *dev);
bool pm_is_awake(const struct device *dev);
void pm_finish(struct pm *pm);

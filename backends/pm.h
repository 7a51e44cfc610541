/* A device's runtime power management, from files that wake nothing. */
#pragma once

#include "device.h"
#include "rest.h"

enum pm_status { PM_UNKNOWN, PM_AWAKE, PM_SUSPENDED, PM_CHANGING };

/* Zeroed has read nothing yet. */
struct pm {
	enum pm_status status;
	uint64_t suspended_ns; /* it has been suspended ever since; or 0 */
	enum keeper keeper;    /* at the last pm_facts */
	/* The rest is for pm.c alone. */
	int status_fd, active_fd, suspended_fd, control_fd, delay_fd;
	int display_fd, dpms_fd;
	char connector[PATH_SIZE]; /* of a display that holds the device up */
	uint64_t settings_due_ns;
	double delay_ms;  /* UNKNOWN if the driver keeps its own time */
	bool is_on;       /* power/control forbids a suspend */
	bool unsupported; /* it has no runtime power management */
	double active_ms; /* while it is suspended */
	struct {
		uint64_t ns;
		double active_ms, suspended_ms; /* UNKNOWN if unread */
		bool awake;
	} last; /* at the last pm_facts */
};

/* Reads the status; or with `has_worked`, takes the device to be awake. */
void pm_update(struct pm *pm, const struct device *dev, uint64_t now_ns,
               bool has_worked);
/* Reads the status too, and tells what has happened since the last call. */
struct rest_facts pm_facts(struct pm *pm, const struct device *dev,
                           uint64_t now_ns);
/* Reads the status now. */
bool pm_is_awake(const struct device *dev);
bool pm_has_lit_display(const struct device *dev);
void pm_finish(struct pm *pm);

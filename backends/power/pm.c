#include <errno.h>

#include "backends/fs.h"
#include "pm.h"

/* NVIDIA's driver keeps its own time: two checks for idleness, 5 s apart. */
#define UNKNOWN_DELAY_NS (5 * SECOND)
#define LONGEST_UNKNOWN_DELAY_NS (12 * SECOND)
/* TLP and udev rules change the settings at any time. */
#define SETTINGS_NS (5 * SECOND)

static enum pm_status
read_status(struct pm *pm, const struct device *dev)
{
	char text[16];
	ssize_t length = fs_read(&pm->status_fd, dev->dir,
	                         "power/runtime_status", text, sizeof(text));

	pm->unsupported = length == -ENOENT || !strcmp(text, "unsupported") ||
	                  (dev->driver->traits & WORKS_ON_PM_ERROR &&
	                   !strcmp(text, "error"));
	if (pm->unsupported || !strcmp(text, "active"))
		return PM_AWAKE;
	if (!strcmp(text, "suspended"))
		return PM_SUSPENDED;
	if (!strcmp(text, "suspending") || !strcmp(text, "resuming"))
		return PM_CHANGING;
	return PM_UNKNOWN;
}

bool
pm_is_still_awake(struct pm *pm, const struct device *dev)
{
	return read_status(pm, dev) == PM_AWAKE;
}

bool
pm_is_awake(const struct device *dev)
{
	struct pm pm = { 0 };
	enum pm_status status = read_status(&pm, dev);

	pm_finish(&pm);
	return status == PM_AWAKE;
}

static void
read_control(struct pm *pm, const struct device *dev)
{
	char control[16];

	fs_read(&pm->control_fd, dev->dir, "power/control", control,
	        sizeof(control));
	pm->is_on = !strcmp(control, "on");
}

void
pm_update(struct pm *pm, const struct device *dev, bool has_worked)
{
	double before_ms = pm->active_ms;

	pm->status_before = pm->status;
	/* A device that may not suspend is awake, which saves a read. */
	if (pm->is_on && !has_worked)
		read_control(pm, dev);
	pm->status = has_worked || (pm->is_on && pm->status == PM_AWAKE)
	                     ? PM_AWAKE
	                     : read_status(pm, dev);
	pm->slept = false;
	if (pm->status != PM_SUSPENDED)
		return;
	/* The status describes an instant: an NPU may have worked all along. */
	pm->active_ms = fs_number(&pm->active_fd, dev->dir,
	                          "power/runtime_active_time");
	pm->slept = pm->status_before == PM_SUSPENDED &&
	            !(pm->active_ms > before_ms);
}

/* The two fds stay open on a connector that holds the device up. */
static bool
connector_holds(const char *dir, bool if_connected, int *state_fd, int *dpms_fd)
{
	char state[16], dpms[16] = "";

	fs_read(state_fd, dir, if_connected ? "status" : "enabled", state,
	        sizeof(state));
	if (!strcmp(state, "enabled"))
		fs_read(dpms_fd, dir, "dpms", dpms, sizeof(dpms));
	return !strcmp(state, "connected") ||
	       (!strcmp(state, "enabled") && strcmp(dpms, "Off") != 0);
}

static bool
is_connected(const char *dir)
{
	return connector_holds(dir, true, NULL, NULL);
}

static bool
is_lit(const char *dir)
{
	return connector_holds(dir, false, NULL, NULL);
}

static bool
drives_display(struct pm *pm, const struct device *dev)
{
	bool if_connected = dev->driver->traits & UP_WHILE_CONNECTED;

	if (pm->connector[0] && connector_holds(pm->connector, if_connected,
	                                        &pm->display_fd, &pm->dpms_fd))
		return true;
	pm->connector[0] = '\0';
	fs_close(&pm->display_fd);
	fs_close(&pm->dpms_fd);
	return false;
}

/*
 * What holds a device up is checked each time. What might come to is looked for
 * only now and then, and not while its work has it read anyway.
 */
static bool
can_suspend(struct pm *pm, const struct device *dev, uint64_t now_ns,
            bool is_at_work)
{
	bool is_due = !is_at_work && now_ns >= pm->settings_due_ns;

	if (pm->unsupported)
		return false;
	if (is_due && !pm->is_on)
		read_control(pm, dev);
	if (pm->is_on || drives_display(pm, dev))
		return false;
	if (is_due) {
		pm->settings_due_ns = now_ns + SETTINGS_NS;
		pm->delay_ms = fs_number(&pm->delay_fd, dev->dir,
		                         "power/autosuspend_delay_ms");
		if (fs_find(pm->connector, dev->dir, "drm/card*/card*-*",
		            dev->driver->traits & UP_WHILE_CONNECTED
		                    ? is_connected
		                    : is_lit))
			return false;
	}
	return !(pm->delay_ms < 0);
}

struct rest_facts
pm_facts(struct pm *pm, const struct device *dev, uint64_t now_ns,
         const struct rest *rest)
{
	bool is_at_work =
		rest->facts.can_suspend && rest_goes_on(rest, pm->last.ns);
	struct rest_facts facts = {
		.awake = pm->status == PM_AWAKE,
		.can_suspend =
			pm->slept || can_suspend(pm, dev, now_ns, is_at_work),
		.awake_ns = pm->last.ns ? now_ns - pm->last.ns : 0,
		.delay_ns = UNKNOWN_DELAY_NS,
		.longest_delay_ns = LONGEST_UNKNOWN_DELAY_NS,
	};
	bool was_awake = pm->last.ns ? pm->last.awake : facts.awake;
	double active_ms = pm->last.active_ms + (double)facts.awake_ns / MS;
	double suspended_ms = pm->last.suspended_ms;

	if (pm->delay_ms >= 0) {
		facts.delay_ns = (uint64_t)pm->delay_ms * MS;
		/* The kernel suspends up to a quarter later than the delay. */
		facts.longest_delay_ns = facts.delay_ns * 5 / 4;
	}
	/* Well within its delay of the last touch, it cannot have slept. */
	if (pm->slept) {
		active_ms = pm->active_ms;
	} else if (!facts.awake || !was_awake ||
	           (facts.can_suspend &&
	            (!pm->last.has_times ||
	             now_ns - rest->touched_ns > facts.delay_ns / 2))) {
		active_ms = fs_number(&pm->active_fd, dev->dir,
		                      "power/runtime_active_time");
		suspended_ms = fs_number(&pm->suspended_fd, dev->dir,
		                         "power/runtime_suspended_time");
		/* Again, to leave the device least time to fall asleep. */
		facts.awake = facts.awake && read_status(pm, dev) == PM_AWAKE;
	}
	facts.has_slept =
		!facts.awake || !was_awake ||
		(pm->last.has_times && suspended_ms > pm->last.suspended_ms);
	if (facts.has_slept)
		facts.awake_ns = (uint64_t)at_most(
			(double)facts.awake_ns,
			pm->last.has_times
				? known_max(0, active_ms - pm->last.active_ms) *
					  MS
				: 0);
	facts.suspends =
		was_awake ? facts.has_slept : !facts.awake && facts.awake_ns;
	pm->last.ns = now_ns;
	pm->last.has_times = facts.can_suspend;
	pm->last.active_ms = active_ms;
	pm->last.suspended_ms = suspended_ms;
	pm->last.awake = facts.awake;
	return facts;
}

void
pm_finish(struct pm *pm)
{
	fs_close(&pm->status_fd);
	fs_close(&pm->active_fd);
	fs_close(&pm->suspended_fd);
	fs_close(&pm->control_fd);
	fs_close(&pm->delay_fd);
	fs_close(&pm->display_fd);
	fs_close(&pm->dpms_fd);
}

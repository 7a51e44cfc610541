#include <errno.h>

#include "fs.h"
#include "pm.h"

/* NVIDIA's driver keeps its own time: two checks for idleness, 5 s apart. */
#define UNKNOWN_DELAY_NS (5 * SECOND)
#define LONGEST_UNKNOWN_DELAY_NS (12 * SECOND)
/* TLP and udev rules change the settings at any time. */
#define SETTINGS_NS (5 * SECOND)
#define CONNECTORS "drm/card*/card*-*"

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
pm_update(struct pm *pm, const struct device *dev, uint64_t now_ns,
          bool has_worked)
{
	double before_ms = pm->active_ms;

	/* A device that may not suspend is awake, which saves a read. */
	if (pm->is_on && !has_worked)
		read_control(pm, dev);
	pm->status = has_worked || (pm->is_on && pm->status == PM_AWAKE)
	                     ? PM_AWAKE
	                     : read_status(pm, dev);
	if (pm->status != PM_SUSPENDED) {
		pm->suspended_ns = 0;
		return;
	}
	/* The status describes an instant: an NPU may have worked all along. */
	pm->active_ms = fs_number(&pm->active_fd, dev->dir,
	                          "power/runtime_active_time");
	if (!pm->suspended_ns || pm->active_ms > before_ms)
		pm->suspended_ns = now_ns;
}

/* In ms. Negative is never, and UNKNOWN a driver that keeps its own time. */
static double
read_delay(struct pm *pm, const struct device *dev)
{
	char text[32];
	ssize_t length =
		fs_read(&pm->delay_fd, dev->dir, "power/autosuspend_delay_ms",
	                text, sizeof(text));

	/* EIO says that the driver has not set the kernel's timer up. */
	if (length == -EIO && dev->driver->traits & SLEEPS_BY_DELAY)
		return -1;
	return length > 0 ? (double)strtol(text, NULL, 10) : UNKNOWN;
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

bool
pm_has_lit_display(const struct device *dev)
{
	char path[PATH_SIZE];

	return fs_find(path, dev->dir, CONNECTORS, is_lit);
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

/* What holds a device up is checked each time, and the rest now and then. */
static enum keeper
find_keeper(struct pm *pm, const struct device *dev, uint64_t now_ns)
{
	bool is_due = now_ns >= pm->settings_due_ns;

	if (pm->unsupported)
		return BY_DRIVER;
	if (is_due && !pm->is_on)
		read_control(pm, dev);
	if (pm->is_on || drives_display(pm, dev))
		return pm->is_on ? BY_CONTROL : BY_DISPLAY;
	if (is_due) {
		pm->settings_due_ns = now_ns + SETTINGS_NS;
		pm->delay_ms = read_delay(pm, dev);
		if (fs_find(pm->connector, dev->dir, CONNECTORS,
		            dev->driver->traits & UP_WHILE_CONNECTED
		                    ? is_connected
		                    : is_lit))
			return BY_DISPLAY;
	}
	return pm->delay_ms < 0 ? BY_DRIVER : NO_KEEPER;
}

struct rest_facts
pm_facts(struct pm *pm, const struct device *dev, uint64_t now_ns)
{
	struct rest_facts facts = { .delay_ns = UNKNOWN_DELAY_NS,
		                    .longest_delay_ns =
		                            LONGEST_UNKNOWN_DELAY_NS };
	double active_ms = UNKNOWN, suspended_ms = UNKNOWN;
	bool stayed_asleep;

	pm_update(pm, dev, now_ns, false);
	stayed_asleep = pm->suspended_ns && pm->suspended_ns < now_ns;
	facts.awake = pm->status == PM_AWAKE;
	pm->keeper = stayed_asleep ? NO_KEEPER : find_keeper(pm, dev, now_ns);
	facts.can_suspend = !pm->keeper;
	if (pm->delay_ms >= 0) {
		facts.delay_ns = (uint64_t)pm->delay_ms * MS;
		/* The kernel suspends up to a quarter later than the delay. */
		facts.longest_delay_ns = facts.delay_ns * 5 / 4;
	}
	if (stayed_asleep) {
		active_ms = pm->active_ms;
	} else if (facts.can_suspend || !pm->last.awake) {
		active_ms = fs_number(&pm->active_fd, dev->dir,
		                      "power/runtime_active_time");
		suspended_ms = fs_number(&pm->suspended_fd, dev->dir,
		                         "power/runtime_suspended_time");
	}

	facts.has_slept = !facts.awake;
	if (pm->last.ns) {
		facts.has_slept |=
			!pm->last.awake || suspended_ms > pm->last.suspended_ms;
		facts.awake_ns = now_ns - pm->last.ns;
		if (facts.has_slept)
			facts.awake_ns = (uint64_t)at_most(
				(double)facts.awake_ns,
				known_max(0, active_ms - pm->last.active_ms) *
					MS);
		facts.suspends = pm->last.awake
		                         ? facts.has_slept
		                         : !facts.awake && facts.awake_ns;
	}
	pm->last.ns = now_ns;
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

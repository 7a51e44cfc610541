#include <errno.h>

#include "backends/system/fs.h"
#include "pm.h"

/* NVIDIA's driver has its own timer: two checks for idleness, 5 s apart. */
#define UNKNOWN_DELAY_NS (5 * SECOND)
#define LONGEST_UNKNOWN_DELAY_NS (12 * SECOND)
/* TLP and udev rules change the settings at any time. */
#define SETTINGS_NS (5 * SECOND)
#define CONNECTORS "drm/card*/card*-*"

static enum pm_status
read_status(const struct device *dev, int *kept, bool *is_unsupported)
{
	char text[16];
	ssize_t length = fs_read_bytes(kept, dev->dir, "power/runtime_status",
	                               text, sizeof(text));

	text[strcspn(text, "\n")] = '\0';
	*is_unsupported = length == -ENOENT || !strcmp(text, "unsupported") ||
	                  (dev->driver->traits & WORKS_ON_PM_ERROR &&
	                   !strcmp(text, "error"));
	if (*is_unsupported || !strcmp(text, "active"))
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
	bool is_unsupported;

	return read_status(dev, NULL, &is_unsupported) == PM_AWAKE;
}

static bool
is_connected(const char *dir)
{
	return fs_says(dir, "status", "connected");
}

static bool
is_lit(const char *dir)
{
	return fs_says(dir, "enabled", "enabled") &&
	       !fs_says(dir, "dpms", "Off");
}

bool
pm_has_lit_display(const struct device *dev)
{
	char path[PATH_SIZE];

	return fs_find(path, dev->dir, CONNECTORS, is_lit);
}

/*
 * The autosuspend delay in ms. It is negative if the device never suspends, and
 * UNKNOWN if the driver has a timer of its own.
 */
static double
read_delay(const struct device *dev)
{
	char text[32];
	ssize_t length = fs_read(dev->dir, "power/autosuspend_delay_ms", text,
	                         sizeof(text));

	/* EIO says that the driver has not set the kernel's timer up. */
	if (length == -EIO && dev->driver->traits & SLEEPS_BY_DELAY)
		return -1;
	return length > 0 ? (double)strtol(text, NULL, 10) : UNKNOWN;
}

/* A display is checked at each call, and the other keepers now and then. */
static enum keeper
find_keeper(struct pm *pm, const struct device *dev)
{
	bool (*holds_up)(const char *dir) =
		dev->driver->traits & UP_WHILE_CONNECTED ? is_connected
							 : is_lit;

	if (pm->status == PM_SUSPENDED && pm->suspended_ns)
		return NO_KEEPER;
	if (pm->keeper == BY_DISPLAY ? holds_up(pm->connector)
	                             : pm->now_ns < pm->settings_due_ns)
		return pm->keeper;
	pm->settings_due_ns = pm->now_ns + SETTINGS_NS;
	if (fs_says(dev->dir, "power/control", "on"))
		return BY_CONTROL;
	pm->delay_ms = read_delay(dev);
	if (fs_find(pm->connector, dev->dir, CONNECTORS, holds_up))
		return BY_DISPLAY;
	return pm->delay_ms < 0 ? BY_DRIVER : NO_KEEPER;
}

static double
read_total(const struct device *dev, int *kept, const char *name)
{
	char text[32];

	fs_read_bytes(kept, dev->dir, name, text, sizeof(text));
	return parse_integer(text);
}

struct rest_facts
pm_update(struct pm *pm, const struct device *dev, bool needs_keeper,
          uint64_t now_ns)
{
	struct rest_facts facts = { .delay_ns = UNKNOWN_DELAY_NS,
		                    .longest_delay_ns =
		                            LONGEST_UNKNOWN_DELAY_NS };
	bool was_awake = pm->status == PM_AWAKE, is_unsupported;
	double active_ms = pm->active_ms, suspended_ms = pm->suspended_ms;
	uint64_t before_ns = pm->now_ns;

	pm->now_ns = now_ns;
	pm->status = read_status(dev, &pm->status_file, &is_unsupported);
	pm->keeper = is_unsupported ? BY_DRIVER
	             : needs_keeper ? find_keeper(pm, dev)
	                            : NO_KEEPER;
	facts.awake = pm->status == PM_AWAKE;
	facts.can_suspend = !pm->keeper;
	if (pm->delay_ms >= 0) {
		facts.delay_ns = (uint64_t)pm->delay_ms * MS;
		/* The kernel suspends up to a quarter later than the delay. */
		facts.longest_delay_ns = facts.delay_ns * 5 / 4;
	}

	/* The status is of one instant; the totals show what came between. */
	pm->active_ms = pm->suspended_ms = UNKNOWN;
	if (facts.can_suspend || !was_awake || !facts.awake) {
		pm->suspended_ms = read_total(dev, &pm->suspended_file,
		                              "power/runtime_suspended_time");
		/* With no sleep, all of the time since then was active. */
		pm->active_ms =
			was_awake && facts.awake &&
					pm->suspended_ms == suspended_ms
				? active_ms + (double)(now_ns - before_ns) / MS
				: read_total(dev, &pm->active_file,
		                             "power/runtime_active_time");
	}
	facts.has_slept = !facts.awake;
	if (before_ns) {
		facts.has_slept |=
			!was_awake || pm->suspended_ms > suspended_ms;
		facts.awake_ns = now_ns - before_ns;
		if (facts.has_slept)
			facts.awake_ns = (uint64_t)at_most(
				(double)facts.awake_ns,
				known_max(0, pm->active_ms - active_ms) * MS);
		facts.suspends = was_awake ? facts.has_slept
		                           : !facts.awake && facts.awake_ns;
	}
	if (pm->status != PM_SUSPENDED)
		pm->suspended_ns = 0;
	else if (!pm->suspended_ns || pm->active_ms > active_ms)
		pm->suspended_ns = now_ns;
	return facts;
}

void
pm_finish(struct pm *pm)
{
	fs_close(&pm->status_file);
	fs_close(&pm->active_file);
	fs_close(&pm->suspended_file);
}

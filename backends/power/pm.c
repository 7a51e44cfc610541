#include <errno.h>

#include "backends/fs.h"
#include "pm.h"

#define DISPLAY_SEARCH_NS (3 * SECOND)

static enum pm_status
read_status(struct pm *pm, const struct device *dev)
{
	char text[16];
	ssize_t length = fs_read(&pm->status_fd, dev->dir,
	                         "power/runtime_status", text, sizeof(text));

	pm->unsupported = length == -ENOENT || !strcmp(text, "unsupported");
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

void
pm_update(struct pm *pm, const struct device *dev)
{
	double before_ms = pm->active_ms;

	pm->status_before = pm->status;
	pm->status = read_status(pm, dev);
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
drives_display(struct pm *pm, const struct device *dev, uint64_t now_ns)
{
	bool if_connected = dev->driver->traits & UP_WHILE_CONNECTED;

	if (!pm->connector[0] && now_ns >= pm->display_search_ns) {
		pm->display_search_ns = now_ns + DISPLAY_SEARCH_NS;
		fs_find(pm->connector, dev->dir, "drm/card*/card*-*",
		        if_connected ? is_connected : is_lit);
	}
	if (pm->connector[0] && connector_holds(pm->connector, if_connected,
	                                        &pm->display_fd, &pm->dpms_fd))
		return true;
	pm->connector[0] = '\0';
	fs_close(&pm->display_fd);
	fs_close(&pm->dpms_fd);
	return false;
}

struct rest_facts
pm_facts(struct pm *pm, const struct device *dev, uint64_t now_ns)
{
	struct rest_facts facts = { .awake = pm->status == PM_AWAKE };
	char control[16] = "on";

	if (!facts.awake)
		return facts;
	/* Read each time: TLP and udev rules change these while gpubar runs. */
	if (!pm->unsupported)
		fs_read(&pm->control_fd, dev->dir, "power/control", control,
		        sizeof(control));
	if (strcmp(control, "on") != 0 && !drives_display(pm, dev, now_ns)) {
		facts.delay_ms = fs_number(&pm->delay_fd, dev->dir,
		                           "power/autosuspend_delay_ms");
		facts.can_suspend = !(facts.delay_ms < 0);
	}
	facts.suspended_ms = fs_number(&pm->suspended_fd, dev->dir,
	                               "power/runtime_suspended_time");
	/* Once more and last, to leave the device least time to fall asleep. */
	facts.awake = !facts.can_suspend || read_status(pm, dev) == PM_AWAKE;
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

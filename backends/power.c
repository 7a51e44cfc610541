/*
 * May this device be touched now? Some reads restart a device's autosuspend
 * timer, so an idle one is left to rest. docs/power.md gives the rules.
 */
#include <errno.h>
#include <string.h>

#include "backend.h"

#define UNKNOWN_DELAY_REST_NS (15 * SECOND)
#define LATE_NS (250 * MS) /* how late a wake-up still ends a rest */
#define DISPLAY_SEARCH_NS (3 * SECOND)

enum power_status
power_status(struct device *dev)
{
	char text[16];
	ssize_t length = read_text(&dev->power.status_fd, dev->dir,
	                           "power/runtime_status", text, sizeof(text));

	dev->power.unsupported =
		length == -ENOENT || !strcmp(text, "unsupported");
	if (dev->power.unsupported || !strcmp(text, "active"))
		return AWAKE;
	if (!strcmp(text, "suspended"))
		return SUSPENDED;
	if (!strcmp(text, "suspending") || !strcmp(text, "resuming"))
		return CHANGING;
	return POWER_UNKNOWN;
}

void
power_read(struct device *dev)
{
	struct power *power = &dev->power;
	double before_ms = power->active_ms;

	power->status_before = power->status;
	power->status = power_status(dev);
	power->dozed |= power->status != AWAKE || power->status_before != AWAKE;
	power->slept = false;
	if (power->status != SUSPENDED)
		return;
	/* "suspended" describes an instant; an NPU may have worked all along.
	 */
	power->active_ms = read_number(&power->active_fd, dev->dir,
	                               "power/runtime_active_time");
	power->slept = power->status_before == SUSPENDED &&
	               !(power->active_ms > before_ms);
}

/* The two fds stay open on a connector that holds the device up. */
static bool
connector_holds(const char *dir, bool if_connected, int *state_fd, int *dpms_fd)
{
	char state[16], dpms[16] = "";

	read_text(state_fd, dir, if_connected ? "status" : "enabled", state,
	          sizeof(state));
	if (!strcmp(state, "enabled"))
		read_text(dpms_fd, dir, "dpms", dpms, sizeof(dpms));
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
drives_display(struct device *dev, uint64_t now_ns)
{
	struct power *power = &dev->power;
	bool if_connected = dev->driver->traits & UP_WHILE_CONNECTED;

	if (!power->connector[0] && now_ns >= power->display_search_ns) {
		power->display_search_ns = now_ns + DISPLAY_SEARCH_NS;
		find_path(power->connector, dev->dir, "drm/card*/card*-*",
		          if_connected ? is_connected : is_lit);
	}
	if (power->connector[0] &&
	    connector_holds(power->connector, if_connected, &power->display_fd,
	                    &power->dpms_fd))
		return true;
	power->connector[0] = '\0';
	close_kept(&power->display_fd);
	close_kept(&power->dpms_fd);
	return false;
}

/* Read each time: TLP and udev rules change these while gpubar runs. */
static uint64_t
find_rest_ns(struct device *dev, uint64_t now_ns)
{
	struct power *power = &dev->power;
	char text[16];
	double delay_ms;

	if (power->unsupported)
		return 0;
	read_text(&power->control_fd, dev->dir, "power/control", text,
	          sizeof(text));
	if (!strcmp(text, "on") || drives_display(dev, now_ns))
		return 0;
	delay_ms = read_number(&power->delay_fd, dev->dir,
	                       "power/autosuspend_delay_ms");
	if (isnan(delay_ms))
		return UNKNOWN_DELAY_REST_NS;
	/* The kernel suspends up to a quarter later than the delay. */
	return delay_ms < 0 ? 0 : 2 * (uint64_t)delay_ms * MS + SECOND;
}

void
power_saw_work(struct device *dev, uint64_t now_ns, bool by_touch)
{
	uint64_t interval_ns = request->interval_ns;

	/*
	 * Copies with ticks this far apart could take turns at keeping a quick
	 * sleeper up after its work ends. They read it when rests end instead.
	 */
	if (by_touch && interval_ns > SECOND && interval_ns <= 3 * SECOND &&
	    dev->power.rest_ns < 3 * interval_ns)
		return;
	dev->power.worked_ns = now_ns;
	if (by_touch && !dev->power.reads_owed)
		dev->power.reads_owed = 1;
}

void
power_saw_open(struct device *dev)
{
	dev->power.reads_owed = 2; /* a baseline and a sample */
}

bool
power_is_resting(const struct device *dev, uint64_t now_ns)
{
	const struct power *power = &dev->power;

	return power->rest_ns && !power->reads_owed &&
	       (!power->worked_ns || now_ns - power->worked_ns >= SECOND);
}

/* Rests end on multiples of their length, so that all copies touch at once. */
static bool
ends_rest(const struct power *power, uint64_t at_ns)
{
	return at_ns % power->rest_ns < LATE_NS &&
	       at_ns + LATE_NS >= power->touched_ns + power->rest_ns;
}

uint64_t
power_rest_end(const struct device *dev, uint64_t now_ns, uint64_t tick_ns)
{
	const struct power *power = &dev->power;
	uint64_t end_ns;

	if (power->status != AWAKE || power->dozed ||
	    !power_is_resting(dev, now_ns))
		return NEVER;
	end_ns = tick_ns - tick_ns % power->rest_ns;
	return end_ns > now_ns && ends_rest(power, end_ns) ? end_ns : NEVER;
}

bool
power_may_touch(struct device *dev, uint64_t now_ns, bool frugal)
{
	struct power *power = &dev->power;
	double before_ms = power->suspended_ms;

	power->woke = false;
	if (power->status != AWAKE)
		return false;
	power->rest_ns = find_rest_ns(dev, now_ns);
	power->suspended_ms = read_number(&power->suspended_fd, dev->dir,
	                                  "power/runtime_suspended_time");
	/* Once more and last, to leave the device least time to fall asleep. */
	if (power->rest_ns && power_status(dev) != AWAKE) {
		power->dozed = true;
		return false;
	}
	power->woke = power->dozed || power->suspended_ms > before_ms;
	power->dozed = false;
	if (power->woke)
		power_saw_open(dev);
	if (frugal)
		power->reads_owed = 0;
	if (power_is_resting(dev, now_ns) &&
	    (frugal || !ends_rest(power, now_ns)))
		return false;
	if (power->reads_owed)
		power->reads_owed--;
	power->touched_ns = now_ns;
	return true;
}

void
power_finish(struct device *dev)
{
	close_kept(&dev->power.status_fd);
	close_kept(&dev->power.active_fd);
	close_kept(&dev->power.suspended_fd);
	close_kept(&dev->power.control_fd);
	close_kept(&dev->power.delay_fd);
	close_kept(&dev->power.display_fd);
	close_kept(&dev->power.dpms_fd);
}

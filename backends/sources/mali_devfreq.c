/* The load that a vendor's kernel sets the clock by: on Mali, and on Jetson. */
#include "backends/power/pm.h"
#include "backends/source.h"
#include "backends/system/fs.h"

struct state {
	char dir[PATH_SIZE]; /* that has devfreq's load */
	double active_ms;
	uint64_t read_ns;
};

static const struct doubt governor_doubt = {
	"the driver's figure describes one moment",
	"this driver offers none",
};

static bool
add_load(struct reading *reading, double percent)
{
	if (!(percent >= 0 && percent <= 100))
		return false;
	reading_add_engine(reading, (struct engine){ "gpu", VALUE_RENDER,
	                                             .busy = percent });
	reading->doubt = &governor_doubt;
	return true;
}

static bool
find_load(struct state *state, const struct probe *probe,
          struct verdict *verdict)
{
	if (!fs_find(state->dir, probe->dev->dir, "devfreq/*/load", NULL)) {
		PRINT(verdict->why, "devfreq has no load");
		return false;
	}
	*strrchr(state->dir, '/') = '\0';
	return true;
}

/* The figure stands still while the GPU sleeps, so the time awake bounds it. */
static bool
read_mali(struct state *state, const struct probe *probe,
          struct reading *reading)
{
	const struct device *dev = probe->dev;
	double active_ms = fs_number(dev->dir, "power/runtime_active_time");
	double awake = 100 * (active_ms - state->active_ms) * MS /
	               (double)(probe->now_ns - state->read_ns);
	/* The text is like 37@300000000Hz. */
	double percent = fs_number(state->dir, "load");

	if (!pm_is_awake(dev))
		percent = at_most(state->read_ns && awake > 0 ? awake : 0,
		                  percent);
	state->active_ms = active_ms;
	state->read_ns = probe->now_ns;
	if (add_load(reading, percent))
		return true;
	PRINT(reading->note, "cannot read devfreq's load");
	return false;
}

static bool
read_whole(struct state *state, const struct probe *probe,
           struct reading *reading)
{
	if (!probe->count->has_counters && read_mali(state, probe, reading))
		reading->finding = CONFIRMED;
	return true;
}

static bool
read_jetson(struct state *state, const struct probe *probe,
            struct reading *reading)
{
	(void)state;
	return add_load(reading, fs_number(probe->dev->dir, "load") / 10);
}

const struct source mali_source = {
	.name = "sysfs",
	.about = "devfreq's momentary figure, with all users' work",
	.flags = IS_MOMENTARY | LISTS_PROCESSES,
	.size = sizeof(struct state),
	.init = find_load,
	.read = read_mali,
};

const struct source devfreq_source = {
	.name = "sysfs",
	.about = "devfreq's momentary figure, where fdinfo has none",
	.flags = IS_MOMENTARY,
	.size = sizeof(struct state),
	.init = find_load,
	.read = read_whole,
};

const struct source jetson_source = {
	.name = "sysfs",
	.about = "the driver's momentary figure, with all users' work",
	.file = "load",
	.flags = IS_MOMENTARY | LISTS_PROCESSES | READ_TOUCHES,
	.read = read_jetson,
};

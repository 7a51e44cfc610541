/* The load that a vendor's kernel sets the clock by: on Mali, and on Jetson. */
#include "backends/fs.h"
#include "backends/pm.h"
#include "source.h"

struct state {
	int fd, active_fd;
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

/* The figure stands still while the GPU sleeps, so the time awake bounds it. */
static bool
read_mali(void *opaque, const struct probe *probe, struct reading *reading)
{
	struct state *state = opaque;
	const struct device *dev = probe->dev;
	double active_ms = fs_number(&state->active_fd, dev->dir,
	                             "power/runtime_active_time");
	double awake = 100 * (active_ms - state->active_ms) * MS /
	               (double)(probe->now_ns - state->read_ns);
	/* The text is like 37@300000000Hz. */
	double percent = fs_number(&state->fd, dev->presence, "load");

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
read_jetson(void *opaque, const struct probe *probe, struct reading *reading)
{
	struct state *state = opaque;

	return add_load(reading,
	                fs_number(&state->fd, probe->dev->dir, "load") / 10);
}

static void
finish(void *opaque)
{
	struct state *state = opaque;

	fs_close(&state->fd);
	fs_close(&state->active_fd);
}

const struct source mali_source = {
	.name = "sysfs",
	.about = "devfreq's momentary figure, with all users' work",
	.flags = IS_MOMENTARY | LISTS_PROCESSES,
	.size = sizeof(struct state),
	.read = read_mali,
	.finish = finish,
};

const struct source jetson_source = {
	.name = "sysfs",
	.about = "the driver's momentary figure, with all users' work",
	.file = "load",
	.flags = IS_MOMENTARY | LISTS_PROCESSES | READ_TOUCHES,
	.size = sizeof(struct state),
	.read = read_jetson,
	.finish = finish,
};

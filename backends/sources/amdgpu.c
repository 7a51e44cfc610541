/* amdgpu's own figure: as a source, and as a floor under that of fdinfo. */
#include "backends/fs.h"
#include "source.h"

#define PERCENT "gpu_busy_percent"

struct state {
	int fd;
	double percent, percent_before;
	bool has_varied;
};

static double
read_percent(struct state *state, const struct device *dev)
{
	double percent = fs_number(&state->fd, dev->dir, PERCENT);

	return percent >= 0 && percent <= 100 ? percent : UNKNOWN;
}

/* The figure is the shader core's, whether it draws or computes. */
static void
add_shader(struct reading *reading, double busy)
{
	reading_add_engine(reading,
	                   (struct engine){ "shader", VALUE_BUSY, busy });
}

static bool
read_load(void *state, const struct probe *probe, struct reading *reading)
{
	double percent = read_percent(state, probe->dev);

	if (!isnan(percent))
		add_shader(reading, percent);
	return !isnan(percent);
}

static bool
rocm_is_in_use(void)
{
	char path[PATH_SIZE];

	return fs_find(path, "/sys/class/kfd/kfd/proc", "*", NULL);
}

static bool
is_needed(const struct reading *load)
{
	return load->partial || !load->has_counters || rocm_is_in_use();
}

/* Some APUs always say 100, which is believed only for want of better. */
static bool
is_credible(const struct state *state, const struct reading *load)
{
	return state->has_varied || !load->has_counters || rocm_is_in_use();
}

static bool
read_floor(void *opaque, const struct probe *probe, const struct reading *load)
{
	struct state *state = opaque;

	state->percent_before = state->percent;
	state->percent = read_percent(state, probe->dev);
	state->has_varied |= state->percent < 100;
	return state->percent > 0 && is_credible(state, load);
}

static void
forget(void *opaque)
{
	struct state *state = opaque;

	state->percent = state->percent_before = UNKNOWN;
}

/* One read describes a moment, so it takes two to outvote fdinfo. */
static void
raise_load(void *opaque, struct reading *load)
{
	const struct state *state = opaque;
	double floor = at_most(state->percent_before, state->percent);
	bool outvotes = floor > load->value[VALUE_BUSY] &&
	                !isnan(state->percent_before);

	if (isnan(floor) || (load->has_counters && !outvotes) ||
	    !is_credible(state, load))
		return;
	add_shader(load, floor);
	load->value[VALUE_BUSY] = floor;
	load->source = "sysfs";
	load->partial = false;
	load->note[0] = '\0';
}

static void
finish(void *state)
{
	fs_close(&((struct state *)state)->fd);
}

const struct source percent_source = {
	.name = "sysfs",
	.about = "the firmware's momentary figure, which leaves out video",
	.file = PERCENT,
	.flags = NO_BASELINE,
	.size = sizeof(struct state),
	.touches = always_touches,
	.read = read_load,
	.finish = finish,
};

const struct floor percent_floor = {
	.size = sizeof(struct state),
	.is_needed = is_needed,
	.read = read_floor,
	.forget = forget,
	.raise = raise_load,
	.finish = finish,
};

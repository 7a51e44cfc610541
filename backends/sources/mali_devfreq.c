/* The load that a vendor's kernel sets a Mali GPU's clock by. */
#include "backends/power/pm.h"
#include "backends/source.h"
#include "backends/system/fs.h"

struct state {
	char dir[PATH_SIZE]; /* that has devfreq's load */
	double active_ms;
	uint64_t read_ns;
};

static bool
find_load(struct state *state, const struct context *ctx,
          struct verdict *verdict)
{
	if (!fs_find(state->dir, ctx->dev->dir, "devfreq/*/load", NULL)) {
		PRINT(verdict->why, "devfreq has no load");
		return false;
	}
	*strrchr(state->dir, '/') = '\0';
	return true;
}

/* The figure stands still while the GPU sleeps, so the time awake bounds it. */
static bool
read_mali(struct state *state, const struct context *ctx,
          struct reading *reading)
{
	const struct device *dev = ctx->dev;
	double active_ms = fs_number(dev->dir, "power/runtime_active_time");
	double awake = 100 * (active_ms - state->active_ms) * MS /
	               (double)(ctx->now_ns - state->read_ns);
	/* The text is like 37@300000000Hz. */
	double percent = fs_number(state->dir, "load");

	if (!pm_is_awake(dev))
		percent = at_most(state->read_ns && awake > 0 ? awake : 0,
		                  percent);
	state->active_ms = active_ms;
	state->read_ns = ctx->now_ns;
	if (reading_add_moment(reading, percent))
		return true;
	PRINT(reading->note, "cannot read devfreq's load");
	return false;
}

static bool
read_if_needed(struct state *state, const struct context *ctx,
               struct reading *reading)
{
	if (!ctx->primary->has_counters && read_mali(state, ctx, reading))
		reading->finding = GUESSED;
	return true;
}

const struct source mali_devfreq_alone = {
	.name = "sysfs",
	.about = "devfreq's momentary figure, with all users' work",
	.flags = IS_MOMENTARY | LISTS_PROCESSES,
	.size = sizeof(struct state),
	.init = find_load,
	.read = read_mali,
};

const struct source mali_devfreq = {
	.name = "sysfs",
	.about = "devfreq's momentary figure, where fdinfo has none",
	.flags = IS_MOMENTARY,
	.size = sizeof(struct state),
	.init = find_load,
	.read = read_if_needed,
};

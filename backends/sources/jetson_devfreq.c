/* The load that a Jetson's driver sets the clock by. */
#include "backends/source.h"
#include "backends/system/fs.h"

static bool
read_load(struct state *state, const struct context *ctx,
          struct reading *reading)
{
	(void)state;
	/* The file is in tenths of a percent. */
	return reading_add_moment(reading,
	                          fs_number(ctx->dev->dir, "load") / 10);
}

const struct source jetson_devfreq = {
	.name = "sysfs",
	.about = "the driver's momentary figure, with all users' work",
	.file = "load",
	.flags = IS_MOMENTARY | LISTS_PROCESSES,
	.touches = always_touches,
	.read = read_load,
};

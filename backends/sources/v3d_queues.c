/* A Raspberry Pi's GPU, whose driver keeps a running total for each queue. */
#include "backends/devices/names.h"
#include "backends/source.h"
#include "backends/system/fs.h"

#define FILE_NAME "gpu_stats"

struct state {
	struct counter counters[MAX_ENGINES];
};

/* The file has a heading, then rows of queue, timestamp, jobs and run time. */
static bool
read_load(struct state *state, const struct context *ctx,
          struct reading *reading)
{
	char text[2048];

	fs_read(ctx->dev->dir, FILE_NAME, text, sizeof(text));
	for (const char *row = text; (row = strchr(row, '\n')) &&
	                             reading->engine_count < MAX_ENGINES;) {
		const char *name = ++row;
		struct engine engine;
		uint64_t column[3];
		size_t count = 0;

		row += strcspn(row, " \t\n");
		do
			row += strspn(row, " \t");
		while (parse_u64(&row, &column[count]) && ++count < 3);
		if (count == 3 &&
		    engine_init(&engine, name, strcspn(name, " \t"),
		                ctx->dev->is.kind))
			reading_add_counter(
				reading, engine,
				&state->counters[reading->engine_count],
				(struct counter){ column[2], column[0], true });
	}
	return reading->engine_count;
}

const struct source v3d_queues = {
	.name = "sysfs",
	.about = "the driver's totals for each queue, with all users' work",
	.file = FILE_NAME,
	.size = sizeof(struct state),
	.read = read_load,
};

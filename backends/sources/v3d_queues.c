/* Drivers that publish running totals of busy time. */
#include "backends/source.h"
#include "backends/system/fs.h"

#define BUSY_TIME "npu_busy_time_us"
#define QUEUE_STATS "gpu_stats"

struct state {
	struct counter counters[MAX_ENGINES];
};

static void
add_counter(struct state *state, const struct probe *probe,
            struct reading *reading, const char *name, struct counter now)
{
	size_t at = reading->engine_count;
	struct engine engine;

	if (at == MAX_ENGINES ||
	    !engine_init(&engine, name, strcspn(name, " \t"),
	                 probe->dev->is.kind))
		return;
	engine.busy = counter_advance(&state->counters[at], now);
	reading->has_fallen |= state->counters[at].busy != now.busy;
	reading_add_engine(reading, engine);
}

static bool
read_busy_time(struct state *state, const struct probe *probe,
               struct reading *reading)
{
	double busy_us = fs_number(probe->dev->dir, BUSY_TIME);
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (busy_us >= 0)
		add_counter(
			state, probe, reading, "npu",
			(struct counter){ (uint64_t)busy_us * 1000, now_ns });
	return reading->engine_count;
}

/* A heading, then rows of queue, timestamp, jobs and run time. */
static bool
read_queue_stats(struct state *state, const struct probe *probe,
                 struct reading *reading)
{
	char text[2048];

	fs_read(probe->dev->dir, QUEUE_STATS, text, sizeof(text));
	for (const char *row = text; (row = strchr(row, '\n'));) {
		const char *name = ++row;
		uint64_t column[3];
		size_t count = 0;

		row += strcspn(row, " \t\n");
		do
			row += strspn(row, " \t");
		while (parse_u64(&row, &column[count]) && ++count < 3);
		if (count == 3)
			add_counter(state, probe, reading, name,
			            (struct counter){ column[2], column[0] });
	}
	return reading->engine_count;
}

const struct source busy_time_source = {
	.name = "sysfs",
	.about = "the driver's total of busy time, with all users' work",
	.file = BUSY_TIME,
	.size = sizeof(struct state),
	.read = read_busy_time,
};

const struct source queue_stats_source = {
	.name = "sysfs",
	.about = "the driver's totals for each queue, with all users' work",
	.file = QUEUE_STATS,
	.size = sizeof(struct state),
	.read = read_queue_stats,
};

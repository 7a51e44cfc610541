/* Picks a device's source of load, and works the load out from its engines. */
#include <stdlib.h>
#include <string.h>

#include "backend.h"

#define FAILURES_TO_FALL_BACK 3

void
source_finish(struct device *dev)
{
	if (dev->source && dev->source->finish)
		dev->source->finish(dev);
	dev->source = NULL;
	dev->has_baseline = false;
	dev->failures = 0;
}

static bool
try_source(struct device *dev, size_t rank)
{
	const struct source *source = dev->driver->sources[rank];
	struct verdict *verdict = &dev->gpu.verdicts[rank];

	*verdict = (struct verdict){ .source = source->name };
	if (request->source && strcmp(request->source, source->name) != 0) {
		PRINT(verdict->why, "-b asks for %s", request->source);
		return false;
	}
	if (source->init && source->init(dev, verdict) < 0) {
		if (source->finish)
			source->finish(dev);
		return false;
	}
	COPY_STRING(verdict->why, source->about);
	source_finish(dev);
	dev->source = source;
	return true;
}

void
source_choose(struct device *dev, size_t rank)
{
	const struct source *const *sources = dev->driver->sources;

	while (rank < MAX_SOURCES && sources[rank] &&
	       sources[rank] != dev->source && !try_source(dev, rank))
		rank++;
	while (++rank < MAX_SOURCES && sources[rank]) {
		struct verdict *verdict = &dev->gpu.verdicts[rank];

		*verdict = (struct verdict){ .source = sources[rank]->name };
		PRINT(verdict->why, "%s; second choice", sources[rank]->about);
	}
}

void
source_forget(struct device *dev)
{
	struct gpu *gpu = &dev->gpu;

	for (size_t i = 0; i < VALUE_COUNT; i++)
		gpu->value[i] = UNKNOWN;
	gpu->engine_count = gpu->process_count = 0;
	gpu->source = dev->source ? dev->source->name : NULL;
	gpu->note[0] = '\0';
}

void
source_set_loads(struct gpu *gpu, double load)
{
	for (enum value each = RENDER; each <= COPY; each++)
		if (!isnan(gpu->value[each]))
			gpu->value[each] = load;
	for (size_t i = 0; i < gpu->engine_count; i++)
		gpu->engines[i].busy = load;
	for (size_t i = 0; i < gpu->process_count; i++)
		gpu->processes[i].busy = load;
	gpu->value[BUSY] = load;
}

static int
busiest_first(const void *first, const void *second)
{
	const struct process *a = first, *b = second;
	/* In tenths, as printed, or noise would reorder equals each time. */
	int a_busy = isnan(a->busy) ? -1 : (int)(a->busy * 10 + 0.5);
	int b_busy = isnan(b->busy) ? -1 : (int)(b->busy * 10 + 0.5);

	return a_busy != b_busy ? b_busy - a_busy : a->pid - b->pid;
}

static void
explain_no_source(struct gpu *gpu)
{
	if (request->source)
		PRINT(gpu->note, "%s has no source named %s", gpu->driver,
		      request->source);
	for (size_t i = 0; i < MAX_SOURCES && gpu->verdicts[i].source; i++)
		if (!request->source ||
		    !strcmp(request->source, gpu->verdicts[i].source))
			COPY_STRING(gpu->note, gpu->verdicts[i].why);
}

/* A source that keeps failing gives way to the next, until the next probe. */
static void
count_failure(struct device *dev)
{
	if (++dev->failures < FAILURES_TO_FALL_BACK || request->source ||
	    dev->source != dev->driver->sources[0] || !dev->driver->sources[1])
		return;
	COPY_STRING(dev->gpu.verdicts[0].why, dev->gpu.note);
	source_choose(dev, 1);
}

void
source_read(struct device *dev, uint64_t now_ns)
{
	const struct source *source = dev->source;
	struct gpu *gpu = &dev->gpu;
	bool failed;

	source_forget(dev);
	gpu->partial = false;
	if (!source) {
		explain_no_source(gpu);
		return;
	}
	failed = source->sample(dev, now_ns) < 0;
	if (source != &fdinfo_source && source != &nvml_source &&
	    (request->wants & WANT_PROCESSES ||
	     (request->wants & WANT_MEMORY && !dev->sensors[MEM].file)))
		usage_sample_processes(dev, now_ns);
	for (size_t i = 0; i < gpu->engine_count; i++) {
		struct engine *engine = &gpu->engines[i];

		engine->busy = at_most(100, engine->busy);
		gpu->value[engine->class] =
			known_max(gpu->value[engine->class], engine->busy);
		gpu->value[BUSY] = known_max(gpu->value[BUSY], engine->busy);
	}
	if (!dev->has_baseline && !source->needs_no_baseline)
		source_set_loads(gpu, UNKNOWN);
	if (isnan(gpu->value[BUSY]) && !gpu->note[0])
		PRINT(gpu->note, "waiting for a second reading");
	if (gpu->process_count > 1)
		qsort(gpu->processes, gpu->process_count,
		      sizeof(*gpu->processes), busiest_first);
	dev->has_baseline |= !failed;
	if (failed)
		count_failure(dev);
	else
		dev->failures = 0;
}

bool
source_touches_hardware(struct device *dev, uint64_t now_ns)
{
	return dev->source == &fdinfo_source
	               ? usage_touches_hardware(dev, now_ns)
	               : dev->source && dev->source->touches_hardware;
}

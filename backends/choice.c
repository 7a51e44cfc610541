#include "backends/system/fs.h"
#include "choice.h"

#define FAILURES_TO_FALL_BACK 3

/* What config.mk leaves out of the build is NULL here. */
extern const struct source OPTIONAL pmu_source, OPTIONAL fdinfo_source,
	OPTIONAL busy_time_source, OPTIONAL queue_stats_source,
	OPTIONAL percent_source, OPTIONAL mali_source, OPTIONAL jetson_source,
	OPTIONAL nvml_source, OPTIONAL residency_source,
	OPTIONAL measure_source, OPTIONAL xdna_source, OPTIONAL devfreq_source,
	OPTIONAL ticks_source;

static const struct source *const sources[SOURCE_COUNT] = {
	[PMU] = &pmu_source,
	[FDINFO] = &fdinfo_source,
	[BUSY_TIME] = &busy_time_source,
	[QUEUE_STATS] = &queue_stats_source,
	[BUSY_PERCENT] = &percent_source,
	[MALI_LOAD] = &mali_source,
	[JETSON_LOAD] = &jetson_source,
	[NVML] = &nvml_source,
	[RESIDENCY] = &residency_source,
	[BUSY_MEANS] = &measure_source,
	[NPU_FIRMWARE] = &xdna_source,
	[DEVFREQ_MOMENTS] = &devfreq_source,
	[XE_TICKS] = &ticks_source,
};

void
sources_names(const char *names[SOURCE_COUNT])
{
	size_t count = 0;

	/* Sources that share a name are neighbours. */
	for (enum source_id id = PMU; id <= NVML; id++)
		if (sources[id] && (!count || strcmp(names[count - 1],
		                                     sources[id]->name) != 0))
			names[count++] = sources[id]->name;
	names[count] = NULL;
}

static void
drop(struct chosen *chosen)
{
	if (chosen->source && chosen->source->finish)
		chosen->source->finish(chosen->state);
	free(chosen->state);
	chosen->source = NULL;
	chosen->state = NULL;
	reading_clear(&chosen->reading);
}

/* Starts a verdict on the source. False if it cannot or may not be used. */
static bool
is_candidate(const struct source *source, const struct probe *probe,
             struct verdict *verdict)
{
	const char *asked = probe->request->source;
	int error;

	*verdict = (struct verdict){ .source = source->name };
	if (asked && strcmp(asked, source->name) != 0)
		PRINT(verdict->why, "-b asks for %s", asked);
	else if (source->file &&
	         (error = fs_check(probe->dev->dir, source->file)))
		PRINT(verdict->why, "%s: %s", source->file, strerror(-error));
	return !verdict->why[0];
}

/* If the source can be used, it takes that role. */
static bool
try_source(struct choice *choice, enum role role, const struct source *source,
           const struct probe *probe)
{
	const char *asked = probe->request->source;
	struct verdict verdict;
	struct state *state;

	if (!source || (asked && strcmp(asked, source->name) != 0))
		return false;
	if (source == choice->as[role].source)
		return true;
	state = must(calloc(1, source->size + 1));
	if (is_candidate(source, probe, &verdict) &&
	    (!source->init || source->init(state, probe, &verdict))) {
		drop(&choice->as[role]);
		choice->as[role].source = source;
		choice->as[role].state = state;
		return true;
	}
	if (source->finish)
		source->finish(state);
	free(state);
	if (role != WHOLE && !choice->refusal.source)
		choice->refusal = verdict;
	return false;
}

static void
choose_from(struct choice *choice, const struct probe *probe, size_t rank)
{
	const struct driver *driver = probe->dev->driver;
	const struct source *count;

	while (rank < MAX_SOURCES &&
	       !try_source(choice, COUNT, sources[probe->dev->sources[rank]],
	                   probe))
		rank++;
	count = choice->as[COUNT].source;
	if (!count || !(count->flags & IS_FLOOR) || probe->request->source ||
	    !try_source(choice, WHOLE, sources[driver->whole], probe)) {
		drop(&choice->as[WHOLE]);
		drop(&choice->as[EXACT]);
	} else if (!try_source(choice, EXACT, sources[driver->exact], probe)) {
		drop(&choice->as[EXACT]);
	}
}

void
choice_update(struct choice *choice, const struct probe *probe)
{
	struct reading *count = &choice->as[COUNT].reading;
	const char *asked = probe->request->source;

	choice->refusal = (struct verdict){ 0 };
	choose_from(choice, probe, 0);
	if (choice->as[COUNT].source)
		return;
	reading_clear(count);
	if (choice->refusal.source)
		COPY_STRING(count->note, choice->refusal.why);
	else if (asked && !strcmp(asked, "pmu") && probe->dev->driver->exact)
		PRINT(count->note, "its PMU keeps it awake, so that is used "
		                   "only beside fdinfo: leave -b out");
	else
		PRINT(count->note, "%s has no source %s%s",
		      probe->dev->is.driver,
		      asked ? "named " : "in this build of gpubar",
		      asked ? asked : "");
}

void
choice_saw_read(struct choice *choice, const struct probe *probe,
                bool has_failed)
{
	const struct chosen *count = &choice->as[COUNT];

	choice->failures = has_failed ? choice->failures + 1 : 0;
	if (choice->failures < FAILURES_TO_FALL_BACK)
		return;
	choice->failures = 0;
	choice->refusal = (struct verdict){ .source = count->source->name };
	COPY_STRING(choice->refusal.why, count->reading.note);
	choose_from(choice, probe, 1);
	/* The line on which the source changes keeps the old one's reason. */
	COPY_STRING(choice->as[COUNT].reading.note, choice->refusal.why);
}

static void
give_verdict(const struct choice *choice, const struct probe *probe,
             enum role role, const struct source *source,
             struct verdict *verdict)
{
	const struct chosen *chosen = &choice->as[role];

	if (source == chosen->source) {
		*verdict = (struct verdict){ source->name,
			                     .use = role == COUNT
			                                    ? GIVES_LOAD
			                                    : GIVES_ESTIMATES };
		COPY_STRING(verdict->why, source->about);
		if (source->advise)
			source->advise(chosen->state, probe, verdict);
	} else if (source->name == choice->refusal.source) {
		*verdict = choice->refusal;
	} else if (is_candidate(source, probe, verdict)) {
		PRINT(verdict->why, "%s; second choice", source->about);
	}
}

void
choice_advise(const struct choice *choice, const struct probe *probe,
              struct verdict verdicts[MAX_VERDICTS])
{
	const struct source *whole = choice->as[WHOLE].source;
	const struct source *exact = sources[probe->dev->driver->exact];

	/* The last is the sensors'. */
	memset(verdicts, 0, (MAX_VERDICTS - 1) * sizeof(*verdicts));
	for (size_t rank = 0; rank < MAX_SOURCES; rank++) {
		const struct source *source =
			sources[probe->dev->sources[rank]];

		/* A second choice that also reads the whole is listed once. */
		if (source && !(whole && !strcmp(source->name, whole->name)))
			give_verdict(choice, probe, COUNT, source, verdicts++);
	}
	if (whole)
		give_verdict(choice, probe, WHOLE, whole, verdicts++);
	if (whole && exact)
		give_verdict(choice, probe, EXACT, exact, verdicts);
}

void
choice_finish(struct choice *choice)
{
	for (enum role role = 0; role < ROLE_COUNT; role++) {
		drop(&choice->as[role]);
		free(choice->as[role].reading.processes.each);
		choice->as[role].reading.processes = (struct processes){ 0 };
	}
}

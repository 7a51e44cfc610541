#include "choice.h"
#include "backends/fs.h"

#define FAILURES_TO_FALL_BACK 3

enum { WHOLE_VERDICT = MAX_SOURCES, EXACT_VERDICT };

/* What config.mk leaves out of the build is NULL here. */
extern const struct source OPTIONAL pmu_source, OPTIONAL fdinfo_source,
	OPTIONAL busy_time_source, OPTIONAL queue_stats_source,
	OPTIONAL percent_source, OPTIONAL mali_source, OPTIONAL jetson_source,
	OPTIONAL nvml_source, OPTIONAL residency_source,
	OPTIONAL moments_source, OPTIONAL xdna_source, OPTIONAL devfreq_source,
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
	[SHADER_MOMENTS] = &moments_source,
	[NPU_FIRMWARE] = &xdna_source,
	[DEVFREQ_MOMENTS] = &devfreq_source,
	[XE_TICKS] = &ticks_source,
};

size_t
sources_names(const char **names, size_t most)
{
	size_t count = 0;

	/* Sources that share a name are neighbours. */
	for (enum source_id id = PMU; id <= NVML && count < most; id++)
		if (sources[id] && (!count || strcmp(names[count - 1],
		                                     sources[id]->name) != 0))
			names[count++] = sources[id]->name;
	return count;
}

static void
drop(struct chosen *chosen)
{
	if (chosen->source && chosen->source->finish)
		chosen->source->finish(chosen->state);
	free(chosen->state);
	*chosen = (struct chosen){ 0 };
}

/* Starts the source's verdict afresh. False if it cannot or may not be used. */
static bool
is_candidate(const struct source *source, const struct probe *probe,
             struct verdict *verdict)
{
	const char *asked = probe->request->source;
	int error;

	*verdict = (struct verdict){ .source = source ? source->name : NULL };
	if (!source)
		return false;
	if (asked && strcmp(asked, source->name) != 0)
		PRINT(verdict->why, "-b asks for %s", asked);
	else if (source->file &&
	         (error = fs_check(probe->dev->dir, source->file)))
		PRINT(verdict->why, "%s: %s", source->file, strerror(-error));
	return !verdict->why[0];
}

/* If the source can be used, it takes the place of the chosen one. */
static bool
try_source(struct chosen *chosen, const struct source *source,
           const struct probe *probe, struct verdict *verdict)
{
	struct chosen tried = { source, NULL };

	if (!is_candidate(source, probe, verdict))
		return false;
	tried.state = must(calloc(1, source->size));
	if (source->init && !source->init(tried.state, probe, verdict)) {
		drop(&tried);
		return false;
	}
	COPY_STRING(verdict->why, source->about);
	drop(chosen);
	*chosen = tried;
	return true;
}

static void
choose_from(struct choice *choice, const struct probe *probe, size_t rank)
{
	const enum source_id *ids = probe->dev->sources;
	struct verdict *verdicts = choice->verdicts;

	while (rank < MAX_SOURCES &&
	       !(choice->count.source && rank == choice->rank) &&
	       !try_source(&choice->count, sources[ids[rank]], probe,
	                   &verdicts[rank]))
		rank++;
	if (rank < MAX_SOURCES)
		choice->rank = rank;
	while (++rank < MAX_SOURCES)
		if (is_candidate(sources[ids[rank]], probe, &verdicts[rank]))
			PRINT(verdicts[rank].why, "%s; second choice",
			      sources[ids[rank]]->about);

	if (!choice->count.source ||
	    !(choice->count.source->flags & IS_FLOOR) ||
	    probe->request->source) {
		drop(&choice->whole);
		drop(&choice->exact);
		return;
	}
	if (!choice->whole.source)
		try_source(&choice->whole, sources[probe->dev->driver->whole],
		           probe, &verdicts[WHOLE_VERDICT]);
	if (choice->whole.source && !choice->exact.source)
		try_source(&choice->exact, sources[probe->dev->driver->exact],
		           probe, &verdicts[EXACT_VERDICT]);
}

void
choice_update(struct choice *choice, const struct probe *probe,
              char note[NOTE_SIZE])
{
	const char *asked = probe->request->source;

	choose_from(choice, probe, 0);
	if (choice->count.source)
		return;
	print_at(note, NOTE_SIZE, 0, "%s has no source %s%s",
	         probe->dev->is.driver,
	         asked ? "named " : "in this build of gpubar",
	         asked ? asked : "");
	if (asked && !strcmp(asked, "pmu") && probe->dev->driver->exact)
		print_at(
			note, NOTE_SIZE, 0,
			"its PMU keeps it awake, so that is used only beside fdinfo: leave -b out");
	for (size_t i = 0; i < MAX_SOURCES; i++) {
		const struct verdict *verdict = &choice->verdicts[i];

		if (verdict->source &&
		    (!asked || !strcmp(asked, verdict->source)))
			copy_string(note, NOTE_SIZE, verdict->why);
	}
}

void
choice_saw_read(struct choice *choice, const struct probe *probe,
                const char *failure)
{
	choice->failures = failure ? choice->failures + 1 : 0;
	if (choice->failures < FAILURES_TO_FALL_BACK ||
	    choice->rank + 1 == MAX_SOURCES ||
	    !choice->verdicts[choice->rank + 1].source ||
	    probe->request->source)
		return;
	choice->failures = 0;
	COPY_STRING(choice->verdicts[choice->rank].why, failure);
	choose_from(choice, probe, choice->rank + 1);
}

const char *
choice_cure(const struct choice *choice, bool was_read)
{
	/* xe's PMU would not be open during a rest either. */
	if ((choice->rank && choice->verdicts[0].fix[0]) ||
	    (was_read && choice->verdicts[EXACT_VERDICT].fix[0]))
		return "run the fix that gpubar -l gives";
	return was_read && choice->exact.source
	               ? "wait: such work is measured while it lasts, from 10% on"
	               : NULL;
}

void
choice_advise(const struct choice *choice,
              struct verdict verdicts[MAX_VERDICTS])
{
	const struct source *whole = choice->whole.source;

	memset(verdicts, 0, MAX_VERDICTS * sizeof(*verdicts));
	for (size_t rank = 0; rank < MAX_SOURCES; rank++) {
		const char *name = choice->verdicts[rank].source;

		/* A second choice that also reads the whole is listed once. */
		if (!name || (whole && !strcmp(name, whole->name)))
			continue;
		*verdicts = choice->verdicts[rank];
		verdicts++->use = choice->count.source && rank == choice->rank
		                          ? GIVES_LOAD
		                          : NOT_USED;
	}
	if (whole) {
		*verdicts = choice->verdicts[WHOLE_VERDICT];
		verdicts++->use = GIVES_ESTIMATES;
		*verdicts = choice->verdicts[EXACT_VERDICT];
		verdicts->use =
			choice->exact.source ? GIVES_ESTIMATES : NOT_USED;
	}
}

void
choice_finish(struct choice *choice)
{
	drop(&choice->exact);
	drop(&choice->count);
	drop(&choice->whole);
}

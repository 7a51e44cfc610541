#include "backends/system/fs.h"
#include "choice.h"

#define FAILURES_TO_FALL_BACK 3

static void
drop(struct chosen *chosen)
{
	if (chosen->source && chosen->source->finish)
		chosen->source->finish(chosen->state);
	free(chosen->state);
	chosen->source = NULL;
	chosen->state = NULL;
	chosen->touches = false;
	reading_clear(&chosen->reading);
}

/* Starts a verdict on the source. False if it cannot or may not be used. */
static bool
is_candidate(const struct source *source, const struct context *ctx,
             struct verdict *verdict)
{
	const char *asked = ctx->request->source;
	int error;

	*verdict = (struct verdict){ .source = source->name };
	if (asked && strcmp(asked, source->name) != 0)
		PRINT(verdict->why, "-b asks for %s", asked);
	else if (source->file &&
	         (error = fs_check(ctx->dev->dir, source->file)))
		PRINT(verdict->why, "%s: %s", source->file, strerror(-error));
	return !verdict->why[0];
}

/* If the source starts, it takes the place of the one that was chosen. */
static bool
try_source(struct chosen *chosen, const struct source *source,
           const struct context *ctx)
{
	const char *asked = ctx->request->source;
	struct verdict verdict;
	struct state *state;

	if (!source || (asked && strcmp(asked, source->name) != 0))
		return false;
	if (source == chosen->source)
		return true;
	state = must(calloc(1, source->size + 1));
	if (is_candidate(source, ctx, &verdict) &&
	    (!source->init || source->init(state, ctx, &verdict))) {
		drop(chosen);
		chosen->source = source;
		chosen->state = state;
		return true;
	}
	if (source->finish)
		source->finish(state);
	free(state);
	if (!chosen->refusal.source)
		chosen->refusal = verdict;
	return false;
}

/* Tries the sources in turn, from that rank on, until one starts. */
static bool
try_sources(struct chosen *chosen, const struct source *const *sources,
            size_t rank, const struct context *ctx)
{
	while (rank < MAX_SOURCES && !try_source(chosen, sources[rank], ctx))
		rank++;
	return rank < MAX_SOURCES;
}

static void
choose(struct choice *choice, size_t rank, const struct context *ctx)
{
	const struct source *primary;

	try_sources(&choice->primary, ctx->dev->primary, rank, ctx);
	primary = choice->primary.source;
	choice->device_wide.refusal = (struct verdict){ 0 };
	if (!primary || !(primary->flags & MAY_MISS_WORK) ||
	    ctx->request->source ||
	    !try_sources(&choice->device_wide, ctx->dev->driver->device_wide, 0,
	                 ctx))
		drop(&choice->device_wide);
}

void
choice_update(struct choice *choice, const struct context *ctx)
{
	const struct source *wide = ctx->dev->driver->device_wide[0];
	struct chosen *primary = &choice->primary;
	const char *asked = ctx->request->source;

	primary->refusal = (struct verdict){ 0 };
	choose(choice, 0, ctx);
	if (primary->source)
		return;
	reading_clear(&primary->reading);
	if (primary->refusal.source)
		COPY_STRING(primary->reading.note, primary->refusal.why);
	else if (asked && wide && wide->not_alone && !strcmp(asked, wide->name))
		COPY_STRING(primary->reading.note, wide->not_alone);
	else
		PRINT(primary->reading.note, "%s has no source %s%s",
		      ctx->dev->is.driver,
		      asked ? "named " : "in this build of gpubar",
		      asked ? asked : "");
}

void
choice_saw_read(struct choice *choice, const struct context *ctx,
                bool has_failed)
{
	struct chosen *primary = &choice->primary;

	choice->failures = has_failed ? choice->failures + 1 : 0;
	if (choice->failures < FAILURES_TO_FALL_BACK)
		return;
	choice->failures = 0;
	primary->refusal = (struct verdict){ .source = primary->source->name };
	COPY_STRING(primary->refusal.why, primary->reading.note);
	choose(choice, 1, ctx);
	/* At this tick, the note still says why the old source failed. */
	COPY_STRING(primary->reading.note, primary->refusal.why);
}

static void
give_verdict(const struct chosen *chosen, const struct source *source,
             enum use use, const struct context *ctx, struct verdict *verdict)
{
	if (source != chosen->source &&
	    source->name == chosen->refusal.source) {
		*verdict = chosen->refusal;
	} else if (use != NOT_USED) {
		*verdict = (struct verdict){ source->name, .use = use };
		COPY_STRING(verdict->why, source->about);
		if (source == chosen->source && source->advise)
			source->advise(chosen->state, ctx, verdict);
	} else if (is_candidate(source, ctx, verdict)) {
		PRINT(verdict->why, "%s; second choice", source->about);
	}
}

void
choice_advise(const struct choice *choice, const struct context *ctx,
              struct verdict verdicts[MAX_VERDICTS])
{
	const struct source *wide = choice->device_wide.source, *source;

	/* The last verdict is reserved for sensors_report. */
	memset(verdicts, 0, (MAX_VERDICTS - 1) * sizeof(*verdicts));
	/* A fallback that is also the device-wide source is listed once. */
	for (size_t rank = 0; rank < MAX_SOURCES; rank++)
		if ((source = ctx->dev->primary[rank]) &&
		    !(wide && !strcmp(source->name, wide->name)))
			give_verdict(&choice->primary, source,
			             source == choice->primary.source
			                     ? GIVES_LOAD
			                     : NOT_USED,
			             ctx, verdicts++);
	/* The first device-wide source calls the second, so both are used. */
	for (size_t rank = MAX_SOURCES; wide && rank--;)
		if ((source = ctx->dev->driver->device_wide[rank]))
			give_verdict(&choice->device_wide, source,
			             GIVES_ESTIMATES, ctx, verdicts++);
}

void
choice_finish(struct choice *choice)
{
	/* A stall in drop() repeats this call, so the frees come last. */
	drop(&choice->primary);
	drop(&choice->device_wide);
	free(choice->primary.reading.processes.each);
	free(choice->device_wide.reading.processes.each);
}

#include "fs.h"
#include "load.h"

#define FAILURES_TO_FALL_BACK 3

static void
destroy(const struct source *source, void *state)
{
	if (source && source->finish)
		source->finish(state);
	free(state);
}

void
load_finish(struct load *load)
{
	destroy(load->source, load->state);
}

static bool
try_source(struct load *load, size_t rank)
{
	const struct source *source = load->sources.each[rank];
	const char *asked = load->probe->request->source;
	struct verdict *verdict = &load->verdicts[rank];
	void *state;
	int error;

	*verdict = (struct verdict){ .source = source->name };
	if (asked && strcmp(asked, source->name) != 0) {
		PRINT(verdict->why, "-b asks for %s", asked);
		return false;
	}
	if (source->file &&
	    (error = fs_check(load->probe->dev->dir, source->file))) {
		PRINT(verdict->why, "%s: %s", source->file, strerror(-error));
		return false;
	}
	state = must(calloc(1, source->size));
	if (source->init && !source->init(state, load->probe, verdict)) {
		destroy(source, state);
		return false;
	}
	COPY_STRING(verdict->why, source->about);
	load_finish(load);
	load->source = source;
	load->state = state;
	load->rank = rank;
	load->has_baseline = false;
	load->failures = 0;
	return true;
}

static void
choose_from(struct load *load, size_t rank)
{
	const struct sources *sources = &load->sources;

	while (rank < sources->count && !(load->source && rank == load->rank) &&
	       !try_source(load, rank))
		rank++;
	while (++rank < sources->count) {
		const struct source *source = sources->each[rank];

		load->verdicts[rank] =
			(struct verdict){ .source = source->name };
		PRINT(load->verdicts[rank].why, "%s; second choice",
		      source->about);
	}
}

void
load_choose(struct load *load)
{
	choose_from(load, 0);
}

static void
explain_no_source(const struct load *load, struct reading *reading)
{
	const char *asked = load->probe->request->source;

	PRINT(reading->note, "%s has no source %s%s",
	      load->probe->dev->is.driver,
	      asked ? "named " : "in this build of gpubar", asked ? asked : "");
	for (size_t i = 0; i < load->sources.count; i++)
		if (!asked || !strcmp(asked, load->verdicts[i].source))
			COPY_STRING(reading->note, load->verdicts[i].why);
}

/* A source that keeps failing gives way to the next, until the next choice. */
static void
count_failure(struct load *load, struct reading *reading)
{
	if (!reading->note[0])
		PRINT(reading->note, "cannot read %s", load->source->file);
	if (++load->failures < FAILURES_TO_FALL_BACK ||
	    load->probe->request->source ||
	    load->rank + 1 == load->sources.count)
		return;
	COPY_STRING(load->verdicts[load->rank].why, reading->note);
	choose_from(load, load->rank + 1);
}

void
load_read(struct load *load, struct reading *reading, bool with_clients)
{
	const struct source *source = load->source;
	const struct probe *probe = load->probe;
	bool succeeded;

	reading_clear(reading, source ? source->name : NULL);
	reading->partial = reading->has_counters = false;
	if (!source) {
		explain_no_source(load, reading);
		return;
	}
	succeeded = source->read(load->state, probe, reading);
	if (with_clients && !(source->flags & LISTS_PROCESSES) &&
	    !scan_update(probe->scan, probe->now_ns)->error)
		clients_read(probe->clients, reading, false, probe->now_ns);
	reading_sum_up(reading);
	if (!load->has_baseline && !(source->flags & NO_BASELINE))
		reading_set_loads(reading, UNKNOWN);
	if (!succeeded) {
		count_failure(load, reading);
		return;
	}
	if (isnan(reading->value[VALUE_BUSY]) && !reading->note[0])
		PRINT(reading->note, "waiting for a second reading");
	load->has_baseline = true;
	load->failures = 0;
}

bool
load_touches(const struct load *load)
{
	return load->source && load->source->touches &&
	       load->source->touches(load->probe);
}

void
load_forget_baseline(struct load *load)
{
	load->has_baseline = false;
}

void
load_release(const struct load *load)
{
	if (load->source && load->source->release)
		load->source->release(load->state, load->probe);
}

void
load_advise(const struct load *load, const struct reading *reading,
            struct verdict verdicts[MAX_SOURCES])
{
	memcpy(verdicts, load->verdicts, sizeof(load->verdicts));
	if (load->source && load->source->advise)
		load->source->advise(load->state, load->probe, reading,
		                     &verdicts[load->rank]);
}

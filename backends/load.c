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
	if (load->floor)
		load->sources.floor->finish(load->floor);
	free(load->floor);
}

static bool
has_file(struct load *load, size_t rank)
{
	const char *file = load->sources.each[rank]->file;
	int error = file ? fs_check(load->probe->dev->dir, file) : 0;

	if (error)
		PRINT(load->verdicts[rank].why, "%s: %s", file,
		      strerror(-error));
	return !error;
}

static bool
try_source(struct load *load, size_t rank)
{
	const struct source *source = load->sources.each[rank];
	const char *asked = load->probe->request->source;
	struct verdict *verdict = &load->verdicts[rank];
	void *state;

	*verdict = (struct verdict){ .source = source->name };
	if (asked && strcmp(asked, source->name) != 0) {
		PRINT(verdict->why, "-b asks for %s", asked);
		return false;
	}
	if (!has_file(load, rank))
		return false;
	state = must(calloc(1, source->size));
	if (source->init && !source->init(state, load->probe, verdict)) {
		destroy(source, state);
		return false;
	}
	COPY_STRING(verdict->why, source->about);
	destroy(load->source, load->state);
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
		if (has_file(load, rank))
			PRINT(load->verdicts[rank].why, "%s; second choice",
			      source->about);
	}
}

void
load_choose(struct load *load)
{
	const struct floor *floor = load->sources.floor;

	choose_from(load, 0);
	if (!floor || load->floor || !load_may_estimate(load))
		return;
	load->floor = must(calloc(1, floor->size));
	if (!floor->init(load->floor, load->probe)) {
		free(load->floor);
		load->floor = NULL;
	}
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

/* The source's own load tells whether any have worked, or are missing. */
static void
add_clients(const struct probe *probe, struct reading *reading)
{
	double busy = reading->value[VALUE_BUSY], seen = 0;
	struct whole whole = { .ceiling = busy, .estimate = busy };
	struct tally tally;

	if (busy == 0 && !reading->doubt)
		clients_saw_idleness(probe->clients);
	tally = clients_read(probe->clients, reading, false, probe->now_ns);
	for (size_t i = 0; i < probe->clients->engines.count; i++)
		seen = known_max(seen, tally.load[i]);
	clients_suspect(probe->clients, estimate_exceeds(whole, seen));
	reading_sum_up(reading);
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
	reading_sum_up(reading);
	if (with_clients && !(source->flags & LISTS_PROCESSES) &&
	    !scan_update(probe->scan, probe->now_ns)->error)
		add_clients(probe, reading);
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

bool
load_was_opened(const struct load *load, bool has_event)
{
	return load->source && load->source->was_opened
	               ? load->source->was_opened(load->state, has_event)
	               : has_event;
}

bool
load_may_estimate(const struct load *load)
{
	return load->source && load->source->flags & USES_CLIENTS &&
	       !load->probe->request->source;
}

bool
load_needs_floor(const struct load *load, const struct reading *reading)
{
	const struct floor *floor = load->sources.floor;

	return load->floor && floor->read && load_may_estimate(load) &&
	       (!floor->is_needed ||
	        floor->is_needed(load->floor, load->probe, reading));
}

bool
load_is_held_awake(const struct load *load)
{
	return load->floor && load->sources.floor->is_held_awake &&
	       load->sources.floor->is_held_awake(load->floor, load->probe);
}

double
load_peek(const struct load *load)
{
	return load->sources.floor->peek
	               ? load->sources.floor->peek(load->floor)
	               : UNKNOWN;
}

double
load_read_awake(const struct load *load, bool has_slept)
{
	return load->sources.floor->awake
	               ? load->sources.floor->awake(load->floor, load->probe,
	                                            has_slept)
	               : UNKNOWN;
}

struct whole
load_read_floor(const struct load *load, const struct reading *reading,
                bool has_slept)
{
	return load->sources.floor->read(load->floor, load->probe, reading,
	                                 has_slept);
}

void
load_amend(const struct load *load, struct reading *reading, bool is_replaced)
{
	if (load->floor && load->sources.floor->amend &&
	    load_may_estimate(load))
		load->sources.floor->amend(load->floor, load->probe, reading,
		                           is_replaced);
}

struct doubt
load_doubt(const struct load *load, const struct doubt *doubt)
{
	if (!doubt)
		return (struct doubt){ 0 };
	if (load->rank && load->verdicts[0].fix[0])
		return (struct doubt){ doubt->why,
			               "run the fix that gpubar -l gives" };
	return *doubt;
}

void
load_advise(const struct load *load, const struct reading *reading,
            struct verdict verdicts[MAX_VERDICTS])
{
	size_t at = load->sources.count;

	memset(verdicts, 0, MAX_VERDICTS * sizeof(*verdicts));
	memcpy(verdicts, load->verdicts, at * sizeof(*verdicts));
	if (!load->source)
		return;
	verdicts[load->rank].use = GIVES_LOAD;
	if (load->source->advise)
		load->source->advise(load->state, load->probe, reading,
		                     &verdicts[load->rank]);
	if (!load->floor || !load_may_estimate(load))
		return;
	/* A floor that is also the second choice is listed once. */
	at -= !strcmp(verdicts[at - 1].source, FLOOR_NAME);
	verdicts[at] = (struct verdict){ FLOOR_NAME, .use = GIVES_ESTIMATES };
	COPY_STRING(verdicts[at].why, load->sources.floor->about);
}

/* The fdinfo source: the sum of a device's clients, if that can be its load. */
#include <errno.h>

#include "backends/fs.h"
#include "backends/trace.h"
#include "source.h"

struct state {
	int profiling_fd;
	double profiling; /* 0 if statistics are off; UNKNOWN with no switch */
	bool has_shown_counters, lacks_counters;
};

static void
explain_error(struct reading *reading, int error)
{
	if (error == EFBIG)
		PRINT(reading->note, "a client's fdinfo is over %d bytes",
		      FDINFO_SIZE);
	else if (error == E2BIG)
		PRINT(reading->note,
		      "a client has over %d engines or memory regions, "
		      "or one with a name of over %d bytes",
		      FDINFO_ENGINES, NAME_SIZE - 1);
	else
		PRINT(reading->note, "cannot read a client's fdinfo: %s",
		      strerror(error));
}

/* Whether the sum of the clients is the load; the note says why not. */
static bool
knows_load(struct state *state, const struct probe *probe,
           struct reading *reading, const struct tally *tally)
{
	const struct device *dev = probe->dev;

	state->profiling =
		dev->driver->profiling_on
			? fs_number(&state->profiling_fd, dev->dir, "profiling")
			: UNKNOWN;
	/* With no client to ask, go by the last one, or by the driver. */
	if (tally->answered)
		state->lacks_counters = !tally->counted;
	else if (!isnan(state->profiling))
		state->lacks_counters = state->profiling == 0;
	state->has_shown_counters |= tally->counted > 0;

	if (tally->error)
		explain_error(reading, tally->error);
	if (tally->counted || tally->error)
		return tally->counted;
	if (state->profiling == 0)
		PRINT(reading->note,
		      "the driver's statistics are switched off; "
		      "gpubar -l says how to switch them on");
	else if (state->lacks_counters)
		PRINT(reading->note, "%s publishes no usage on this kernel",
		      dev->is.driver);
	else if (probe->scan->coverage.contained)
		PRINT(reading->note,
		      "no client is visible from this container; "
		      "give --proc the host's procfs");
	else if (!state->has_shown_counters && !(state->profiling > 0) &&
	         (!dev->driver->classes || dev->driver->profiling_on))
		PRINT(reading->note,
		      "no client has shown whether %s publishes usage",
		      dev->is.driver);
	return !reading->note[0];
}

/* The driver calls the one queue "enc", whichever way it works. */
static void
drop_direction(struct engine *engine)
{
	char number[NAME_SIZE];

	if (engine->direction == VALUE_ENCODE) {
		COPY_STRING(number, engine->name + strlen("enc"));
		PRINT(engine->name, "video%s", number);
	}
	engine->direction = VALUE_BUSY;
}

static bool
read_clients(void *state, const struct probe *probe, struct reading *reading)
{
	const struct coverage *coverage =
		scan_update(probe->scan, probe->now_ns);
	const struct engine_set *engines = &probe->clients->engines;
	const struct driver *driver = probe->dev->driver;
	enum value last =
		probe->dev->has_one_codec_queue ? VALUE_COPY : VALUE_DECODE;
	struct tally tally;

	if (coverage->error) {
		PRINT(reading->note, "cannot list the processes in %s: %s",
		      trace_is_on() ? "procfs" : probe->request->proc,
		      coverage->error == ESRCH ? "procfs is not mounted there"
		                               : strerror(coverage->error));
		return false;
	}
	tally = clients_read(probe->clients, reading, coverage->whole,
	                     probe->now_ns);
	reading->partial = !coverage->whole || tally.error;
	reading->has_missed = tally.has_closed || tally.has_uncounted;
	reading->has_late = tally.has_late;
	reading->has_counters = knows_load(state, probe, reading, &tally);
	if (!reading->has_counters ||
	    (tally.has_uncounted && !tally.has_measured))
		return true;
	reading->engine_count = engines->count;
	for (size_t i = 0; i < engines->count; i++) {
		reading->engines[i] = engines->each[i];
		reading->engines[i].busy = tally.load[i];
		if (probe->dev->has_one_codec_queue)
			drop_direction(&reading->engines[i]);
		reading->excess[i] = driver->traits & ADDS_UP_RINGS
		                             ? 0
		                             : tally.load[i] - 100;
	}
	/* An engine that no client names has done nothing. */
	reading->value[VALUE_BUSY] = 0;
	for (enum value each = VALUE_RENDER; each <= last; each++)
		if (driver->classes & WANT(each) &&
		    (!engines->count || driver->traits & HIDES_IDLE_ENGINES))
			reading->value[each] = 0;
	return true;
}

static bool
touches(const struct probe *probe)
{
	return probe->dev->driver->traits & FDINFO_WAKES &&
	       clients_exist(probe->clients, probe->now_ns);
}

static void
advise(void *opaque, const struct probe *probe, const struct reading *reading,
       struct verdict *verdict)
{
	const struct coverage *coverage = &probe->scan->coverage;
	const struct device *dev = probe->dev;
	const struct state *state = opaque;

	if (!coverage->whole)
		APPEND(verdict->why,
		       "; only the processes that you may inspect");
	if (coverage->own_hidden[0])
		APPEND(verdict->why,
		       ", and some of your own cannot be inspected: %s",
		       coverage->own_hidden);
	if (dev->driver->profiling_on && !reading->has_counters &&
	    !isnan(state->profiling))
		PRINT(verdict->fix, "echo %s | sudo tee %s/profiling\n",
		      dev->driver->profiling_on, dev->dir);
}

static void
finish(void *state)
{
	fs_close(&((struct state *)state)->profiling_fd);
}

const struct source fdinfo_source = {
	.name = "fdinfo",
	.about = "the sum of each client's own counters",
	.flags = LISTS_PROCESSES | USES_CLIENTS,
	.size = sizeof(struct state),
	.touches = touches,
	.read = read_clients,
	.advise = advise,
	.finish = finish,
};

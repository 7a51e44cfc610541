/* The fdinfo source: the sum of a device's clients, if that can be its load. */
#include <errno.h>

#include "backends/source.h"
#include "backends/system/fs.h"
#include "backends/system/trace.h"

struct state {
	double profiling; /* 0 if statistics are off; UNKNOWN with no switch */
	bool has_clients, has_read, has_shown_counters, lacks_counters;
};

static const struct doubt missed_doubt = {
	"a program came or went between two samples",
	"use a shorter interval, which misses less"
};
static const struct doubt wrap_doubt = {
	"the driver's total has wrapped, which loses some of the work",
	"wait for the next sample"
};
static const struct doubt unfound_doubt = {
	"a program has opened the device, and has not been found yet",
	"wait until the search for it ends"
};
static const struct doubt uncounted_doubt = {
	"no process's counters could be read", "this driver offers none"
};
static const struct doubt shut_out_doubt = {
	"gpubar may not inspect your other programs",
	"run it outside the user namespace or sandbox"
};

/* On some drivers, reading a client's fdinfo wakes the device. */
static bool
touches(const struct context *ctx)
{
	/* This searches /proc if that is due, so that new clients count. */
	scan_update(ctx->scan, ctx->now_ns);
	return ctx->dev->driver->traits & FDINFO_WAKES &&
	       clients_may_exist(ctx->clients);
}

/*
 * Where reading fdinfo is a touch, the first client to be found counts as an
 * open, since it may have come with no event.
 */
static void
add_hints(struct state *state, const struct context *ctx, struct hints *hints)
{
	bool had_clients = state->has_clients;

	state->has_clients = touches(ctx);
	hints->was_opened |= state->has_clients && !had_clients &&
	                     holders_any(&ctx->scan->holders, ctx->dev, 0);
}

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
knows_load(struct state *state, const struct context *ctx,
           const struct scope *scope, const struct tally *tally,
           struct reading *reading)
{
	const struct device *dev = ctx->dev;

	state->profiling = dev->driver->profiling_on
	                           ? fs_number(dev->dir, "profiling")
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
	else if (scope->is_contained)
		PRINT(reading->note,
		      "no client is visible from this container; "
		      "give --proc the host's procfs");
	else if (scope->is_shut_out)
		PRINT(reading->note,
		      "gpubar may not inspect your other programs, "
		      "as happens in a user namespace or a sandbox");
	else if (!state->has_shown_counters && !(state->profiling > 0) &&
	         (!dev->driver->classes || dev->driver->profiling_on))
		PRINT(reading->note,
		      "no client has shown whether %s publishes usage",
		      dev->is.driver);
	return !reading->note[0];
}

/* amdgpu calls a queue "enc" even if it also decodes, so it is renamed. */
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

static void
add_engines(const struct device *dev, const struct tally *tally,
            struct reading *reading)
{
	const struct driver *driver = dev->driver;
	enum value last = dev->has_one_codec_queue ? VALUE_COPY : VALUE_DECODE;

	/* An engine that no client names has done nothing. */
	reading->value[VALUE_BUSY] = 0;
	for (enum value each = VALUE_RENDER; each <= last; each++)
		if (driver->classes & WANT(each) &&
		    (!tally->engine_count ||
		     driver->traits & HIDES_IDLE_ENGINES))
			reading->value[each] = 0;
	for (size_t i = 0; i < tally->engine_count; i++) {
		struct engine engine = tally->engines[i];

		if (dev->has_one_codec_queue)
			drop_direction(&engine);
		reading_add_engine(reading, engine);
		if (!(driver->traits & ADDS_UP_RINGS))
			reading->unclamped =
				known_max(reading->unclamped, engine.busy);
	}
}

static const struct doubt *
find_doubt(const struct scope *scope, const struct tally *tally,
           const struct reading *reading)
{
	if (!reading->has_counters)
		return scope->is_shut_out ? &shut_out_doubt : &uncounted_doubt;
	if (tally->has_unfound)
		return &unfound_doubt;
	if (tally->has_wrapped)
		return &wrap_doubt;
	if (tally->has_late)
		return &late_doubt;
	return tally->has_closed || tally->has_uncounted ||
	                       isnan(reading->value[VALUE_BUSY])
	               ? &missed_doubt
	               : NULL;
}

static void
advise(const struct state *state, const struct context *ctx,
       struct verdict *verdict)
{
	const struct scope *scope = &ctx->scan->scope;
	const struct device *dev = ctx->dev;

	if (!scope->is_whole)
		APPEND(verdict->why,
		       "; only the processes that you may inspect");
	if (scope->own_hidden[0] && !scope->is_shut_out)
		APPEND(verdict->why,
		       ", and some of your own cannot be inspected: %s",
		       scope->own_hidden);
	if (dev->driver->profiling_on && !ctx->primary->has_counters &&
	    !isnan(state->profiling) &&
	    (state->lacks_counters || !scope->is_shut_out))
		PRINT(verdict->fix, "echo %s | sudo tee %s/profiling\n",
		      dev->driver->profiling_on, dev->dir);
}

static bool
read_clients(struct state *state, const struct context *ctx,
             struct reading *reading)
{
	const struct scope *scope = &ctx->scan->scope;
	struct tally tally;

	if (!scan_update(ctx->scan, ctx->now_ns)) {
		PRINT(reading->note, "cannot list the processes in %s: %s",
		      trace_is_on() ? "procfs" : ctx->request->proc,
		      scope->error == ESRCH ? "procfs is not mounted there"
		                            : strerror(scope->error));
		reading->doubt = &uncounted_doubt;
		return false;
	}
	tally = clients_read(ctx->clients, reading,
	                     reading_ceiling(ctx->device_wide, reading));
	reading->partial =
		!scope->is_whole || tally.error || device_is_shared(ctx->dev);
	reading->has_counters = knows_load(state, ctx, scope, &tally, reading);
	/* A new client's first read is only a baseline. */
	reading->asks_follow_up =
		reading->has_counters && tally.found && tally.has_uncounted;
	if (state->has_read && reading->has_counters &&
	    (tally.has_measured || !tally.has_uncounted))
		add_engines(ctx->dev, &tally, reading);
	state->has_read = true;
	reading->doubt = find_doubt(scope, &tally, reading);
	/* -b fdinfo asks for the plain sum of the clients that are known. */
	if (ctx->request->source) {
		reading->doubt = tally.has_unfound ? &unfound_doubt : NULL;
		reading->unclamped = UNKNOWN;
	}
	return true;
}

const struct source drm_fdinfo = {
	.name = "fdinfo",
	.about = "the sum of each client's own counters",
	.flags = LISTS_PROCESSES | MAY_MISS_WORK,
	.size = sizeof(struct state),
	.touches = touches,
	.add_hints = add_hints,
	.read = read_clients,
	.advise = advise,
};

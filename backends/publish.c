#include "publish.h"

/* The place of the engine with the highest load above 0, or UNKNOWN. */
static double
find_busiest(const struct engine *engines, size_t count)
{
	double place = UNKNOWN, most = 0;

	for (size_t i = 0; i < count; i++) {
		if (engines[i].busy > most) {
			most = engines[i].busy;
			place = (double)i;
		}
	}
	return place;
}

/* Makes the load of an engine or a process agree with that of the device. */
static double
fit(double part, const struct reading *primary, struct load load)
{
	double seen = primary->value[VALUE_BUSY];

	if (load.basis == FROM_SLEEP || isnan(load.busy))
		return load.busy;
	/* In a rest the load is scaled, and its parts keep their shares. */
	if (load.basis == FROM_PRIMARY && seen > 0)
		return part * (load.busy / seen);
	return at_most(load.busy, part);
}

/* Missed work may be on any engine, so one that looks idle is then UNKNOWN. */
static double
fit_engine(double part, const struct reading *primary, struct load load)
{
	if ((load.basis == FROM_GUESS || load.basis == FROM_CARRY) &&
	    !(part >= IDLE_PERCENT / 2.0))
		return UNKNOWN;
	return fit(part, primary, load);
}

/* Sets an engine's load, and raises those of its class and its direction. */
static void
set_engine(struct gpu *gpu, struct engine *engine, double busy)
{
	engine->busy = busy;
	engine_raise(engine, gpu->value);
}

static void
write_values(struct gpu *gpu, const struct context *ctx, struct load load)
{
	const struct reading *primary = ctx->primary, *wide = ctx->device_wide;
	const struct reading *parts =
		load.basis == FROM_MEASURE ? wide : primary;
	/* Carried-over work goes to the engine that last overflowed. */
	double late_engine =
		primary->unclamped > load.busy
			? find_busiest(primary->engines, primary->engine_count)
			: gpu->value[VALUE_ENGINE];

	memcpy(gpu->value, primary->value, sizeof(gpu->value));
	gpu->value[VALUE_BUSY] = load.busy;
	for (enum value each = VALUE_RENDER; each <= VALUE_DECODE; each++)
		if (each <= VALUE_COPY || !isnan(parts->value[each]))
			gpu->value[each] =
				fit_engine(parts->value[each], primary, load);
	gpu->engine_count = parts->engine_count;
	for (size_t i = 0; i < parts->engine_count; i++) {
		gpu->engines[i] = parts->engines[i];
		gpu->engines[i].busy =
			fit_engine(parts->engines[i].busy, primary, load);
	}
	if (load.basis == FROM_CARRY && late_engine < (double)gpu->engine_count)
		set_engine(gpu, &gpu->engines[(size_t)late_engine], load.busy);
	/* A guess comes with engines of its own, such as "device". */
	for (size_t i = 0; load.basis == FROM_GUESS && i < wide->engine_count &&
	                   gpu->engine_count < MAX_ENGINES;
	     i++) {
		struct engine *engine = &gpu->engines[gpu->engine_count++];

		*engine = wide->engines[i];
		set_engine(gpu, engine, at_most(engine->busy, load.busy));
	}
	gpu->value[VALUE_ENGINE] =
		find_busiest(gpu->engines, gpu->engine_count);
}

/* Merges in a device-wide source's process. Its load counts only in a guess. */
static void
add_device_wide_process(struct processes *list, const struct process *other,
                        struct load load)
{
	struct process *process = processes_get(list, other->pid, other->name);

	process->memory[MEMORY_RESIDENT] =
		known_max(process->memory[MEMORY_RESIDENT],
	                  other->memory[MEMORY_RESIDENT]);
	if (load.basis == FROM_GUESS &&
	    (!isnan(other->busy) || process->busy == 0))
		process->busy = at_most(load.busy, other->busy);
}

static void
write_processes(struct processes *list, const struct context *ctx,
                struct load load)
{
	const struct reading *primary = ctx->primary, *wide = ctx->device_wide;

	list->count = 0;
	for (size_t i = 0; i < primary->processes.count; i++) {
		struct process *process = processes_add(list, 0);

		*process = primary->processes.each[i];
		process->busy = fit(process->busy, primary, load);
	}
	for (size_t i = 0;
	     wide->to_ns == ctx->now_ns && i < wide->processes.count; i++)
		add_device_wide_process(list, &wide->processes.each[i], load);
	processes_sort(list);
}

/* The source that the load has come from, or NULL. */
static const struct source *
find_source(const struct choice *choice, const struct context *ctx,
            enum basis basis)
{
	/*
	 * A device-wide source that measures (xe_pmu) gets its guesses from the
	 * next one in the list, so that one is named.
	 */
	const struct source *next = ctx->dev->driver->device_wide[1];

	if (basis == FROM_GUESS && choice->device_wide.source && next)
		return next;
	return basis == FROM_GUESS || basis == FROM_MEASURE
	               ? choice->device_wide.source
	               : choice->primary.source;
}

/* How a better source would make an estimate exact, or NULL. */
static const char *
find_cure(const struct choice *choice, const struct context *ctx)
{
	/* No device-wide source would help during a rest. */
	bool is_read = ctx->device_wide->to_ns == ctx->now_ns;

	if (choice->primary.refusal.fix[0] ||
	    (is_read && choice->device_wide.refusal.fix[0]))
		return "run the fix that gpubar -l gives";
	return is_read ? ctx->device_wide->cure : NULL;
}

void
publish_load(struct gpu *gpu, const struct choice *choice,
             const struct context *ctx, struct load load, const char *obstacle)
{
	const struct source *source = find_source(choice, ctx, load.basis);
	bool is_primary =
		load.basis == FROM_PRIMARY || load.basis == FROM_CARRY;
	const char *cure = find_cure(choice, ctx);

	write_values(gpu, ctx, load);
	write_processes(&gpu->processes, ctx, load);
	gpu->is = ctx->dev->is;
	if (ctx->primary->name[0])
		COPY_STRING(gpu->is.name, ctx->primary->name);
	gpu->source = source ? source->name : NULL;
	gpu->partial = is_primary && ctx->primary->partial;
	gpu->at_most = load.at_most;
	gpu->doubt = load.doubt ? *load.doubt : (struct doubt){ 0 };
	if (load.doubt && cure)
		gpu->doubt.cure = cure;

	COPY_STRING(gpu->note, is_primary ? ctx->primary->note : "");
	if (!obstacle && ctx->device_wide->note[0])
		obstacle = ctx->device_wide->note;
	if (isnan(load.busy) && source && (obstacle || !gpu->note[0]))
		PRINT(gpu->note, "%s%s",
		      obstacle ? obstacle : "waiting for a second reading",
		      is_one_of_many_runs(ctx->request)
		              ? "; --poll goes on measuring between runs"
		              : "");
}

void
publish_nothing(struct gpu *gpu, const char *reason)
{
	values_clear(gpu->value);
	gpu->at_most = UNKNOWN;
	gpu->doubt = (struct doubt){ 0 };
	gpu->state = STATE_UNKNOWN;
	gpu->partial = gpu->can_sleep = false;
	gpu->engine_count = gpu->processes.count = gpu->holders.count = 0;
	gpu->opener.pid = 0;
	COPY_STRING(gpu->note, reason);
}

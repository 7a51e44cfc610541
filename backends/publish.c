#include "backends/power/pm.h"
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

/* What becomes of one part of the count: a class, an engine or a process. */
static double
fit(double part, const struct reading *count, struct load load)
{
	double counted = count->value[VALUE_BUSY];

	if (load.basis == ASLEEP || isnan(load.busy))
		return load.busy;
	/* In a rest the load is scaled, and its parts keep their shares. */
	if (load.basis == COUNTED && counted > 0)
		return part * (load.busy / counted);
	return at_most(load.busy, part);
}

/* Work that the count misses may be on any engine, so none is known to idle. */
static double
fit_engine(double part, const struct reading *count, struct load load)
{
	if ((load.basis == GUESSED || load.basis == CARRIED) &&
	    !(part >= IDLE_PERCENT / 2.0))
		return UNKNOWN;
	return fit(part, count, load);
}

static void
credit_engine(struct gpu *gpu, struct engine *engine, double busy)
{
	double *value = gpu->value;

	engine->busy = busy;
	value[engine->class] = known_max(value[engine->class], busy);
	value[engine->direction] = known_max(value[engine->direction], busy);
}

/* ROCm says who uses the device but not how much, so one alone gets it all. */
static void
add_others(struct gpu *gpu, const struct processes *others, struct load load)
{
	for (size_t i = 0; i < others->count; i++) {
		const struct process *other = &others->each[i];
		struct process *process =
			processes_find(&gpu->processes, other->pid);

		if (!process)
			*(process = processes_add(&gpu->processes, 0)) = *other;
		process->memory[MEMORY_RESIDENT] =
			known_max(process->memory[MEMORY_RESIDENT],
		                  other->memory[MEMORY_RESIDENT]);
		if (load.basis == GUESSED && others->count == 1)
			process->busy = load.busy;
		else if (load.basis == GUESSED && process->busy == 0)
			process->busy = UNKNOWN;
	}
}

void
publish_load(struct gpu *gpu, const struct choice *choice, struct load load,
             uint64_t now_ns)
{
	const struct reading *count = &choice->as[COUNT].reading;
	const struct reading *whole = &choice->as[WHOLE].reading;
	const struct reading *parts =
		load.basis == MEASURED ? &choice->as[EXACT].reading : count;
	/* Carried time belongs to the engine that was last overbooked. */
	double late_engine =
		count->booked > load.busy
			? find_busiest(count->engines, count->engine_count)
			: gpu->value[VALUE_ENGINE];
	bool is_counted = load.basis == COUNTED || load.basis == CARRIED;

	memcpy(gpu->value, count->value, sizeof(gpu->value));
	gpu->value[VALUE_BUSY] = load.busy;
	for (enum value each = VALUE_RENDER; each <= VALUE_DECODE; each++)
		if (each <= VALUE_COPY || !isnan(parts->value[each]))
			gpu->value[each] =
				fit_engine(parts->value[each], count, load);
	gpu->engine_count = parts->engine_count;
	for (size_t i = 0; i < parts->engine_count; i++) {
		gpu->engines[i] = parts->engines[i];
		gpu->engines[i].busy =
			fit_engine(parts->engines[i].busy, count, load);
	}
	gpu->processes.count = 0;
	for (size_t i = 0; i < count->processes.count; i++) {
		struct process *process = processes_add(&gpu->processes, 0);

		*process = count->processes.each[i];
		process->busy = fit(process->busy, count, load);
	}

	if (load.basis == CARRIED && late_engine < (double)gpu->engine_count)
		credit_engine(gpu, &gpu->engines[(size_t)late_engine],
		              load.busy);
	for (size_t i = 0; load.basis == GUESSED && i < whole->engine_count;
	     i++) {
		struct engine *engine = &gpu->engines[gpu->engine_count++];

		*engine = whole->engines[i];
		credit_engine(gpu, engine, at_most(engine->busy, load.busy));
	}
	if (whole->to_ns == now_ns)
		add_others(gpu, &whole->processes, load);
	gpu->at_most = load.at_most;
	gpu->doubt = load.doubt ? *load.doubt : (struct doubt){ 0 };
	gpu->partial = is_counted && count->partial;
	COPY_STRING(gpu->note, is_counted ? count->note : "");
}

void
publish_derived(struct gpu *gpu)
{
	double *value = gpu->value;

	value[VALUE_ENGINE] = find_busiest(gpu->engines, gpu->engine_count);
	/* Some laptops give 600 W for a card that may draw 80. */
	if (value[VALUE_POWER] > 3 * value[VALUE_POWER_LIMIT] + 50)
		value[VALUE_POWER] = UNKNOWN;
	/* RDNA 3 and 4 boost above the highest level that they list. */
	for (enum value each = VALUE_FREQ; each <= VALUE_MEM_FREQ; each++)
		if (value[each] > value[values[each].top])
			value[values[each].top] = value[each];
	if (value[VALUE_THROTTLE] > 0 && value[VALUE_BUSY] < THROTTLE_PERCENT)
		value[VALUE_THROTTLE] = 0;
	derive_memory(value);
	processes_sort(&gpu->processes);
}

/* How a better source would cure an estimate, or NULL. */
static const char *
find_cure(const struct choice *choice, const struct probe *probe)
{
	/* xe's PMU would not be open during a rest either. */
	if (probe->dev->driver->exact && probe->whole->to_ns != probe->now_ns)
		return NULL;
	if (choice->as[EXACT].reading.doubt)
		return choice->as[EXACT].reading.doubt->cure;
	if (choice->refusal.fix[0])
		return "run the fix that gpubar -l gives";
	return choice->as[EXACT].source
	               ? "wait: such work is measured while it lasts, from 10% on"
	               : NULL;
}

void
publish_words(struct gpu *gpu, const struct choice *choice,
              const struct probe *probe, struct load load, const char *obstacle)
{
	enum role role = load.basis == MEASURED  ? EXACT
	                 : load.basis == GUESSED ? WHOLE
	                                         : COUNT;
	const struct source *source = choice->as[role].source;
	const char *cure = find_cure(choice, probe);

	gpu->is = probe->dev->is;
	if (probe->count->name[0])
		COPY_STRING(gpu->is.name, probe->count->name);
	gpu->source = source ? source->name : NULL;

	if (!obstacle && probe->whole->note[0])
		obstacle = probe->whole->note;
	if (isnan(load.busy) && source && (obstacle || !gpu->note[0])) {
		COPY_STRING(gpu->note,
		            obstacle ? obstacle
		                     : "waiting for a second reading");
		if (is_one_of_many_runs(probe->request))
			APPEND(gpu->note,
			       "; --poll goes on measuring between runs");
	}
	if (load.doubt && cure)
		gpu->doubt.cure = cure;
	if (probe->request->wants & WANT_ADVICE)
		choice_advise(choice, probe, gpu->verdicts);
}

void
publish_nothing(struct gpu *gpu, const char *reason)
{
	for (size_t i = 0; i < VALUE_COUNT; i++)
		gpu->value[i] = UNKNOWN;
	gpu->at_most = UNKNOWN;
	gpu->doubt = (struct doubt){ 0 };
	gpu->state = STATE_UNKNOWN;
	gpu->partial = gpu->can_sleep = false;
	gpu->engine_count = gpu->processes.count = gpu->holders.count = 0;
	gpu->opener.pid = 0;
	COPY_STRING(gpu->note, reason);
}

/* At gpubar's start, the last opener is known only if there is one holder. */
static void
find_opener(struct gpu *gpu, const struct processes *before, bool is_first)
{
	size_t at = 0; /* both lists are in order of pid */

	for (size_t i = 0; i < gpu->holders.count; i++) {
		const struct process *holder = &gpu->holders.each[i];

		while (at < before->count && before->each[at].pid < holder->pid)
			at++;
		if (is_first ? gpu->holders.count == 1
		             : at == before->count ||
		                       before->each[at].pid != holder->pid)
			gpu->opener = *holder;
	}
}

/* An idle card that cannot sleep has its holders listed too. */
static void
list_holders(struct wake *wake, struct gpu *gpu, const struct probe *probe)
{
	struct processes before = gpu->holders;

	gpu->holders = wake->before;
	gpu->holders.count = 0;
	wake->before = before;
	if (probe->request->wants & WANT_HOLDERS &&
	    (gpu->can_sleep || (gpu->is.kind == KIND_DGPU &&
	                        gpu->value[VALUE_BUSY] < IDLE_PERCENT)) &&
	    scan_update(probe->scan, probe->now_ns))
		holders_list(&probe->scan->holders, probe->dev,
		             probe->count->node, &gpu->holders, probe->now_ns);
}

/* A display only decides which of several idle devices leads. */
static void
find_display(struct wake *wake, struct gpu *gpu, const struct probe *probe)
{
	if (probe->devices->count < 2 || gpu->state == STATE_ASLEEP ||
	    !(gpu->value[VALUE_BUSY] < IDLE_PERCENT) ||
	    (wake->displays_ns &&
	     probe->now_ns < wake->displays_ns + STEADY_NS))
		return;
	wake->displays_ns = probe->now_ns;
	gpu->has_display =
		probe->count->has_display || pm_has_lit_display(probe->dev);
}

void
publish_wake(struct wake *wake, struct gpu *gpu, const struct probe *probe,
             uint64_t woke_ns, bool has_slept)
{
	bool is_first = !wake->since_ns;

	if (is_first)
		wake->since_ns = probe->now_ns;
	if (woke_ns > wake->since_ns)
		wake->since_ns = woke_ns;
	wake->has_ever_slept |= has_slept;
	gpu->can_sleep = wake->has_ever_slept || gpu->keeper < BY_DISPLAY;
	if (gpu->can_sleep && probe->is_awake) {
		uint64_t seconds = (probe->now_ns - wake->since_ns) / SECOND;

		gpu->value[VALUE_AWAKE] = (double)seconds;
	}

	/* A sleep ends the last opener's claim, but a slow resume does not. */
	if ((has_slept && wake->was_awake) || gpu->state == STATE_ASLEEP)
		gpu->opener.pid = 0;
	wake->was_awake = probe->is_awake;
	list_holders(wake, gpu, probe);
	if (gpu->can_sleep && gpu->state == STATE_ACTIVE)
		find_opener(gpu, &wake->before, is_first);
	find_display(wake, gpu, probe);
}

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
	/* A load that coasts keeps the proportions that were last read. */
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
credit_engine(struct gpu *gpu, size_t place, double busy)
{
	struct engine *engine = &gpu->engines[place];

	engine->busy = gpu->value[engine->class] =
		gpu->value[engine->direction] = busy;
}

/* ROCm says who uses the device but not how much, so one alone gets it all. */
void
publish_others(struct gpu *gpu, const struct processes *others,
               struct load load)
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
publish_load(struct gpu *gpu, const struct reading *count,
             const struct reading *whole, struct load load)
{
	/* Carried time belongs to the engine that was last overbooked. */
	double late_engine =
		count->booked > load.busy
			? find_busiest(count->engines, count->engine_count)
			: gpu->value[VALUE_ENGINE];
	const struct reading *parts = load.basis == MEASURED ? whole : count;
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
		credit_engine(gpu, (size_t)late_engine, load.busy);
	if (load.basis == GUESSED && whole->engine_count) {
		gpu->engines[gpu->engine_count] = whole->engines[0];
		credit_engine(gpu, gpu->engine_count++, load.busy);
	}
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

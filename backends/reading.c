#include "reading.h"

uint64_t
reading_needs(uint64_t wants)
{
	return wants | (wants & WANT_MEMORY ? WANT_MEMORY : 0) |
	       (wants & WANT(VALUE_FAN) ? WANT(VALUE_FAN_PERCENT) : 0) |
	       (wants & WANT(VALUE_POWER) ? WANT(VALUE_POWER_LIMIT) : 0);
}

/* Intel's clock reads 0 whenever the GPU naps between two frames. */
static void
hold_clock(struct reading *reading, double load)
{
	double *freq = &reading->value[VALUE_FREQ];

	if (*freq > 0 || load < IDLE_PERCENT)
		reading->running_freq = *freq;
	else if (*freq == 0 && load >= IDLE_PERCENT)
		*freq = reading->running_freq > 0 ? reading->running_freq
		                                  : UNKNOWN;
}

void
reading_settle(struct reading *reading, double load)
{
	double *value = reading->value;

	hold_clock(reading, load);
	/* Some laptops give 600 W for a card that may draw 80. */
	if (value[VALUE_POWER] > 3 * value[VALUE_POWER_LIMIT] + 50)
		value[VALUE_POWER] = UNKNOWN;
	if (value[VALUE_THROTTLE] > 0 && load < THROTTLE_PERCENT)
		value[VALUE_THROTTLE] = 0;
	value[VALUE_MEM_PERCENT] =
		at_most(100, 100 * value[VALUE_MEM] / value[VALUE_MEM_TOTAL]);
}

void
reading_clear(struct reading *reading, const char *source)
{
	for (size_t i = 0; i < VALUE_COUNT; i++)
		reading->value[i] = UNKNOWN;
	reading->engine_count = reading->process_count = 0;
	reading->source = source;
	reading->doubt = NULL;
	reading->has_missed = reading->has_late = reading->is_held_awake =
		false;
	reading->note[0] = '\0';
}

void
reading_add_engine(struct reading *reading, struct engine engine)
{
	if (reading->engine_count < MAX_ENGINES)
		reading->engines[reading->engine_count++] = engine;
}

struct process *
reading_find_process(const struct reading *reading, pid_t pid)
{
	for (size_t i = 0; i < reading->process_count; i++)
		if (reading->processes[i].pid == pid)
			return &reading->processes[i];
	return NULL;
}

struct process *
reading_add_process(struct reading *reading, pid_t pid)
{
	reading->processes =
		reserve(reading->processes, &reading->process_room,
	                reading->process_count + 1, sizeof(struct process));
	reading->processes[reading->process_count] = (struct process){
		.pid = pid,
		.busy = UNKNOWN,
		.memory = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN },
	};
	return &reading->processes[reading->process_count++];
}

static int
busiest_first(const void *first, const void *second)
{
	const struct process *a = first, *b = second;
	/* In tenths, as printed, or noise would reorder equals each time. */
	int a_busy = isnan(a->busy) ? -1 : (int)(a->busy * 10 + 0.5);
	int b_busy = isnan(b->busy) ? -1 : (int)(b->busy * 10 + 0.5);

	return a_busy != b_busy ? b_busy - a_busy : a->pid - b->pid;
}

void
reading_sum_up(struct reading *reading)
{
	double *value = reading->value;

	for (size_t i = 0; i < reading->engine_count; i++) {
		struct engine *engine = &reading->engines[i];

		engine->busy = at_most(100, engine->busy);
		value[engine->class] =
			known_max(value[engine->class], engine->busy);
		value[engine->direction] =
			known_max(value[engine->direction], engine->busy);
		value[VALUE_BUSY] = known_max(value[VALUE_BUSY], engine->busy);
	}
	if (reading->process_count > 1)
		qsort(reading->processes, reading->process_count,
		      sizeof(struct process), busiest_first);
}

void
reading_set_loads(struct reading *reading, double load)
{
	for (enum value each = VALUE_RENDER; each <= VALUE_DECODE; each++)
		if (!isnan(reading->value[each]))
			reading->value[each] = load;
	for (size_t i = 0; i < reading->engine_count; i++)
		reading->engines[i].busy = load;
	for (size_t i = 0; i < reading->process_count; i++)
		reading->processes[i].busy = load;
	memset(reading->excess, 0, sizeof(reading->excess));
	reading->value[VALUE_BUSY] = load;
}

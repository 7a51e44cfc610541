#include "total.h"

static const struct doubt left_out_doubt = {
	"the load of one device is unknown, so it is left out",
	"see that device's own reason",
};

static bool
is_summed(enum value value)
{
	return value == VALUE_MEM || value == VALUE_POWER;
}

/* A value and the top of its range must cover the same devices. */
static void
add_value(double *total, const struct gpu *gpu, enum value value)
{
	enum value top = values[value].top;
	double number = gpu->value[value];

	if (gpu->state == STATE_ASLEEP && is_summed(value))
		number = known_max(number, 0);
	if (isnan(number))
		return;
	if (is_summed(value)) {
		total[value] = known_sum(total[value], number);
		total[top] += gpu->state == STATE_ASLEEP
		                      ? known_max(gpu->value[top], 0)
		                      : gpu->value[top];
	} else if (value == VALUE_THROTTLE) {
		total[value] =
			(unsigned)known_max(total[value], 0) | (unsigned)number;
	} else if (!(number <= total[value])) {
		total[value] = number;
		if (values[value].type != BYTES && top)
			total[top] = gpu->value[top];
	}
}

static bool
is_a_top(enum value value)
{
	for (enum value each = 0; each < VALUE_COUNT; each++)
		if (values[each].top == value)
			return true;
	return false;
}

static double
mean_of(const struct gpu *const *members, size_t count, enum value value)
{
	double sum = 0, known = 0;

	for (size_t i = 0; i < count; i++) {
		sum = known_sum(sum, members[i]->value[value]);
		known += !isnan(members[i]->value[value]);
	}
	return known > 0 ? sum / known : UNKNOWN;
}

static void
add_processes(struct processes *all, const struct processes *more, size_t count)
{
	for (size_t i = 0; i < more->count; i++) {
		const struct process *part = &more->each[i];
		struct process *sum = processes_get(all, part->pid, part->name);

		sum->busy = known_sum(sum->busy, part->busy / (double)count);
		for (enum memory which = 0; which < MEMORY_COUNT; which++)
			sum->memory[which] = known_sum(sum->memory[which],
			                               part->memory[which]);
	}
}

static void
add_member(struct gpu *total, const struct gpu *gpu, size_t count)
{
	if (strcmp(total->is.name, gpu->is.name) != 0)
		PRINT(total->is.name, "%zu devices", count);
	if (gpu->state != STATE_ASLEEP)
		total->state = STATE_ACTIVE;
	if (isnan(gpu->value[VALUE_BUSY]) || gpu->doubt.why)
		total->doubt = gpu->doubt.why ? gpu->doubt : left_out_doubt;
	total->partial |= gpu->partial;
	total->with_cpu |= gpu->with_cpu & WANT(VALUE_POWER);
	add_processes(&total->processes, &gpu->processes, count);
}

static void
set_values(double *total, const struct gpu *const *members, size_t count)
{
	for (enum value each = VALUE_MEM; each < VALUE_PSTATE; each++)
		total[each] = UNKNOWN;
	total[VALUE_MEM_TOTAL] = total[VALUE_POWER_LIMIT] = 0;
	for (enum value each = 0; each < VALUE_PSTATE; each++) {
		if (values[each].type == LOAD || each == VALUE_MEM_BUSY)
			total[each] = mean_of(members, count, each);
		else if (each != VALUE_ENGINE && !is_a_top(each))
			for (size_t i = 0; i < count; i++)
				add_value(total, members[i], each);
	}
	total[VALUE_MEM_TOTAL] =
		value_if_possible(VALUE_MEM_TOTAL, total[VALUE_MEM_TOTAL]);
	if (!(total[VALUE_POWER_LIMIT] > 0))
		total[VALUE_POWER_LIMIT] = UNKNOWN;
	total[VALUE_MEM_FREE] = UNKNOWN;
	derive_memory(total);
	/* What a driver has reserved is neither used nor free. */
	for (size_t i = 0; i < count; i++) {
		const double *value = members[i]->value;

		total[VALUE_MEM_FREE] -=
			known_max(0, value[VALUE_MEM_TOTAL] - value[VALUE_MEM] -
		                             value[VALUE_MEM_FREE]);
	}
}

/* What cannot be added up, such as the engine, is the busiest member's. */
void
total_of(struct gpu *total, const struct gpu *const *members, size_t count)
{
	struct processes kept = total->processes;
	const struct gpu *busiest = members[0];

	for (size_t i = 1; i < count; i++)
		if (members[i]->value[VALUE_BUSY] >
		    known_max(0, busiest->value[VALUE_BUSY]))
			busiest = members[i];
	*total = *busiest;
	total->is.serial = TOTAL_SERIAL;
	total->is.id[0] = '\0';
	COPY_STRING(total->is.label, "GPU");
	total->at_most = UNKNOWN;
	total->processes = kept;
	total->processes.count = 0;
	for (size_t i = 0; i < count; i++)
		add_member(total, members[i], count);
	set_values(total->value, members, count);
	processes_sort(&total->processes);
	if (isnan(total->value[VALUE_BUSY]))
		total->doubt.why = NULL;
}

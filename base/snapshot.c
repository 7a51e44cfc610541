#include "snapshot.h"

const char *const kind_names[] = { "igpu", "dgpu", "npu" };
const char *const throttle_names[] = { "power", "thermal", "current", "other",
	                               NULL };
const char *const keeper_names[] = { "", "", "a display",
	                             "power/control, which is on",
	                             "its driver, which never lets it sleep" };

struct process *
processes_find(const struct processes *list, pid_t pid)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->each[i].pid == pid)
			return &list->each[i];
	return NULL;
}

struct process *
processes_add(struct processes *list, pid_t pid)
{
	list->each = reserve(list->each, &list->room, list->count + 1,
	                     sizeof(struct process));
	list->each[list->count] = (struct process){
		.pid = pid,
		.busy = UNKNOWN,
		.memory = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN },
	};
	return &list->each[list->count++];
}

struct process *
processes_get(struct processes *list, pid_t pid, const char *name)
{
	struct process *process = processes_find(list, pid);

	if (!process)
		COPY_STRING((process = processes_add(list, pid))->name, name);
	return process;
}

static int
busiest_first(const void *first, const void *second)
{
	const struct process *a = first, *b = second;
	/* Loads are compared as printed, or noise would reorder equals. */
	int a_busy = isnan(a->busy) ? -1 : (int)(a->busy * 10 + 0.5);
	int b_busy = isnan(b->busy) ? -1 : (int)(b->busy * 10 + 0.5);

	return a_busy != b_busy ? b_busy - a_busy : a->pid - b->pid;
}

void
processes_sort(struct processes *list)
{
	if (list->count > 1)
		qsort(list->each, list->count, sizeof(struct process),
		      busiest_first);
}

void
derive_memory(double value[VALUE_COUNT])
{
	double total = value[VALUE_MEM_TOTAL],
	       used = at_most(total, value[VALUE_MEM]);

	value[VALUE_MEM_PERCENT] = 100 * used / total;
	if (isnan(value[VALUE_MEM_FREE]))
		value[VALUE_MEM_FREE] = total - used;
}

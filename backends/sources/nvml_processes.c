#include "nvml_processes.h"

struct running {
	unsigned pid;
	uint64_t bytes;
	unsigned gpu_instance, compute_instance;
};

struct activity {
	unsigned pid;
	uint64_t time_us;
	unsigned shader, memory, encoder, decoder;
};

/* The _v3 calls of some drivers write entries of another size. */
static int
read_running(struct reading *list, struct nvml *nvml, const char *function)
{
	void *items;
	unsigned count;
	int error = nvml_list(
		nvml, (struct nvml_call){ function, .form = NVML_COUNT_LIST },
		&items, &count, sizeof(struct running));

	for (const struct running *each = items; count--; each++) {
		struct process *process =
			reading_find_process(list, (pid_t)each->pid);

		if (!process)
			process = reading_add_process(list, (pid_t)each->pid);
		if (each->bytes != UINT64_MAX)
			process->memory[MEMORY_RESIDENT] = (double)each->bytes;
	}
	free(items);
	return error;
}

/* Samples can be of processes that have gone, and of ones that never were. */
static void
read_activity(struct nvml_processes *processes, struct nvml *nvml)
{
	struct nvml_call call = { "ProcessUtilization", NVML_LIST_COUNT_SINCE,
		                  0, processes->newest_us };
	struct reading *list = &processes->list;
	void *items;
	unsigned count;
	int error =
		nvml_list(nvml, call, &items, &count, sizeof(struct activity));

	/* A process with no sample was idle. */
	for (size_t i = 0; i < list->process_count; i++)
		if (!error || error == NVML_NOT_FOUND)
			list->processes[i].busy = 0;
	for (const struct activity *each = items; count--; each++) {
		double busy = known_max(
			each->shader, known_max(each->encoder, each->decoder));
		struct process *process =
			reading_find_process(list, (pid_t)each->pid);

		if (!process || each->time_us <= call.since_us || busy > 100)
			continue;
		process->busy = known_max(process->busy, busy);
		if (each->time_us > processes->newest_us)
			processes->newest_us = each->time_us;
	}
	free(items);
}

void
nvml_processes_read(struct nvml_processes *processes, struct nvml *nvml,
                    struct scan *scan, bool with_graphics)
{
	struct reading *list = &processes->list;
	bool has_failed;

	list->process_count = 0;
	has_failed = read_running(list, nvml, "ComputeRunningProcesses_v2");
	processes->has_compute = list->process_count;
	has_failed |= !with_graphics ||
	              read_running(list, nvml, "GraphicsRunningProcesses_v2");
	processes->is_empty = !has_failed && !list->process_count;
	if (!(scan->request->wants & WANT_PROCESSES) || !list->process_count)
		return;
	for (size_t i = 0; i < list->process_count; i++)
		scan_name(scan, &list->processes[i]);
	read_activity(processes, nvml);
}

void
nvml_processes_report(const struct nvml_processes *processes,
                      struct reading *reading)
{
	double bytes = UNKNOWN;

	for (size_t i = 0; i < processes->list.process_count; i++) {
		struct process *process = reading_add_process(reading, 0);

		*process = processes->list.processes[i];
		process->busy =
			at_most(reading->value[VALUE_BUSY], process->busy);
		bytes = known_sum(bytes, process->memory[MEMORY_RESIDENT]);
	}
	if (isnan(reading->value[VALUE_MEM]))
		reading->value[VALUE_MEM] = bytes;
}

/* The fdinfo source: a device's clients, added up by engine and by process. */
#include <errno.h>
#include <string.h>

#include "clients.h"

static void
add_to_process(struct device *dev, const struct holder *holder,
               double load[FDINFO_ENGINES])
{
	const struct client *client = client_of(holder);
	struct gpu *gpu = &dev->gpu;
	struct process *process;

	/* A process's holders are adjacent, so `load` is the last one's. */
	if (!gpu->process_count ||
	    gpu->processes[gpu->process_count - 1].pid != holder->pid) {
		process = device_add_process(dev, holder->pid);
		memcpy(process->name, holder->name, sizeof(process->name));
		memset(load, 0, dev->clients.engine_count * sizeof(*load));
	}
	process = &gpu->processes[gpu->process_count - 1];
	if (client->is_measured)
		process->busy = known_max(process->busy, 0);
	for (size_t i = 0; i < dev->clients.engine_count; i++) {
		if (client->load[i] > 0) {
			load[i] = at_most(100, load[i] + client->load[i]);
			process->busy = known_max(process->busy, load[i]);
		}
	}
	for (enum memory which = 0; which < MEMORY_COUNT; which++)
		process->memory[which] = known_sum(process->memory[which],
		                                   client->memory[which]);
}

/* Fills the processes and the memory, and adds each engine's load to `total`.
 */
static void
add_up(struct device *dev, double total[FDINFO_ENGINES], bool sees_none)
{
	double process_load[FDINFO_ENGINES] = { 0 }, memory = UNKNOWN;

	for (size_t i = 0; i < holder_count; i++) {
		const struct holder *holder = &holders[i];
		const struct client *client = client_of(holder);

		if (!holder->owns || !client || client->dev != dev)
			continue;
		for (size_t j = 0; j < dev->clients.engine_count; j++)
			total[j] = known_sum(total[j], client->load[j]);
		memory = known_sum(memory, client->memory[RESIDENT]);
		if (request->wants & WANT_PROCESSES)
			add_to_process(dev, holder, process_load);
	}
	dev->clients.has_memory |= !isnan(memory);
	if (dev->clients.has_memory && !sees_none)
		dev->gpu.value[MEM] = known_sum(memory, 0);
}

void
usage_sample_processes(struct device *dev, uint64_t now_ns)
{
	double total[FDINFO_ENGINES] = { 0 };

	if (discover(now_ns)->error)
		return;
	add_up(dev, total, !clients_read(dev, now_ns).answered);
}

/* 1 or more if statistics are on, 0 if off; UNKNOWN if there is no switch. */
static double
read_profiling(struct device *dev)
{
	if (!dev->driver->profiling_on)
		return UNKNOWN;
	return read_number(&dev->clients.profiling_fd, dev->dir, "profiling");
}

static void
explain_error(struct gpu *gpu, int error)
{
	if (error == EFBIG)
		PRINT(gpu->note, "a client's fdinfo is over %d bytes",
		      FDINFO_SIZE);
	else if (error == E2BIG)
		PRINT(gpu->note,
		      "a client has over %d engines or memory regions, "
		      "or one with a name of over %d bytes",
		      FDINFO_ENGINES, NAME_SIZE - 1);
	else
		PRINT(gpu->note, "cannot read a client's fdinfo: %s",
		      strerror(error));
}

/* Whether the sum of the clients is the load; the note says why not. */
static bool
knows_load(struct device *dev, const struct sight *sight,
           struct reading reading)
{
	struct gpu *gpu = &dev->gpu;
	double profiling = read_profiling(dev);

	/* With no client to ask, go by the last one, or by the driver. */
	if (reading.answered)
		dev->clients.lacks_counters = !reading.counted;
	else if (!isnan(profiling))
		dev->clients.lacks_counters = profiling == 0;
	dev->clients.has_shown_counters |= reading.counted > 0;

	if (reading.error)
		explain_error(gpu, reading.error);
	if (reading.counted)
		return true;
	if (reading.error)
		return false;
	if (profiling == 0)
		PRINT(gpu->note, "the driver's statistics are switched off; "
		                 "gpubar -l says how to switch them on");
	else if (dev->clients.lacks_counters)
		PRINT(gpu->note, "%s publishes no usage on this kernel",
		      gpu->driver);
	else if (sight->contained)
		PRINT(gpu->note, "no client is visible from this container; "
		                 "give --proc the host's procfs");
	else if (!dev->clients.has_shown_counters && !(profiling > 0) &&
	         (!dev->driver->classes || dev->driver->profiling_on))
		PRINT(gpu->note,
		      "no client has shown whether %s publishes usage",
		      gpu->driver);
	return !gpu->note[0];
}

static int
usage_sample(struct device *dev, uint64_t now_ns)
{
	const struct sight *sight = discover(now_ns);
	double total[FDINFO_ENGINES] = { 0 };
	struct gpu *gpu = &dev->gpu;
	struct reading reading;

	dev->clients.has_load = false;
	if (sight->error) {
		PRINT(gpu->note, "cannot list the processes in %s: %s",
		      request->proc,
		      sight->error == ESRCH ? "procfs is not mounted there"
		                            : strerror(sight->error));
		return -sight->error;
	}
	reading = clients_read(dev, now_ns);
	add_up(dev, total, !reading.answered && !sight->whole);
	gpu->partial = !sight->whole || reading.error;
	dev->clients.has_load = knows_load(dev, sight, reading);
	if (!dev->clients.has_load ||
	    (reading.has_unmeasured && !reading.has_measured))
		return 0;
	gpu->engine_count = dev->clients.engine_count;
	for (size_t i = 0; i < gpu->engine_count; i++) {
		gpu->engines[i] = dev->clients.engines[i];
		gpu->engines[i].busy = total[i];
	}
	/* An engine that no client names has done nothing. */
	gpu->value[BUSY] = 0;
	for (enum value each = RENDER; each <= COPY; each++)
		if (dev->driver->classes & WANT(each) &&
		    (!gpu->engine_count ||
		     dev->driver->traits & HIDES_IDLE_ENGINES))
			gpu->value[each] = 0;
	return 0;
}

bool
usage_touches_hardware(struct device *dev, uint64_t now_ns)
{
	if (!(dev->driver->traits & FDINFO_WAKES))
		return false;
	discover(now_ns);
	for (size_t i = 0; i < holder_count; i++)
		if (device_has_number(dev, holders[i].number))
			return true;
	return false;
}

void
usage_name_holders(struct device *dev, uint64_t now_ns)
{
	char *names = dev->gpu.holders;
	pid_t last = 0;

	discover(now_ns);
	for (size_t i = 0; i < holder_count; i++) {
		struct holder *holder = &holders[i];

		if (holder->pid == last ||
		    !device_has_number(dev, holder->number))
			continue;
		if (!holder->gone && !holder_check(holder))
			discover_soon();
		if (holder->gone)
			continue;
		last = holder->pid;
		if (strlen(names) + NAME_SIZE + 20 > sizeof(dev->gpu.holders)) {
			APPEND(dev->gpu.holders, ", …");
			break;
		}
		APPEND(dev->gpu.holders, "%s%s (%d)", names[0] ? ", " : "",
		       holder->name, holder->pid);
	}
	holders_prune();
}

void
usage_advise(struct device *dev, struct verdict *verdict, uint64_t now_ns)
{
	const struct sight *sight = discover(now_ns);

	COPY_STRING(verdict->why, fdinfo_source.about);
	verdict->fix[0] = '\0';
	if (!sight->whole)
		APPEND(verdict->why,
		       "; only the processes that you may inspect");
	if (sight->own_hidden[0])
		APPEND(verdict->why,
		       ", and some of your own cannot be inspected: %s",
		       sight->own_hidden);
	if (dev->driver->profiling_on && !dev->clients.has_load &&
	    !isnan(read_profiling(dev)))
		PRINT(verdict->fix, "echo %s | sudo tee %s/profiling\n",
		      dev->driver->profiling_on, dev->dir);
}

void
usage_finish(struct device *dev)
{
	clients_finish(dev);
	close_kept(&dev->clients.profiling_fd);
}

const struct source fdinfo_source = {
	.name = "fdinfo",
	.about = "the sum of each client's own counters",
	.sample = usage_sample,
};

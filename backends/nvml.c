/* NVIDIA's proprietary driver, through its library. Every call wakes a GPU. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "backend.h"

#define LIBRARY "libnvidia-ml.so.1"
#define VERSIONED(value, version) (sizeof(value) | (version) << 24)
#define SPARE_ROOM 16 /* for processes that start between two calls */

enum { NOT_SUPPORTED = 3, NOT_FOUND = 6, TOO_SMALL = 7 };

struct memory_v2 {
	unsigned version;
	uint64_t total, reserved, free, used;
};

struct temperature {
	unsigned version;
	int sensor, celsius;
};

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

typedef int list_running(void *, unsigned *, struct running *);

static struct {
	int (*init)(void);
	int (*shutdown)(void);
	const char *(*error)(int);
	int (*handle)(const char *, void **);
	int (*rates)(void *, unsigned[2]);
	int (*encoder)(void *, unsigned *, unsigned *);
	int (*decoder)(void *, unsigned *, unsigned *);
	int (*memory_v2)(void *, struct memory_v2 *);
	int (*memory)(void *, uint64_t[3]);
	int (*clock)(void *, int, unsigned *);
	int (*temperature_v)(void *, struct temperature *);
	int (*temperature)(void *, int, unsigned *);
	int (*power)(void *, unsigned *);
	int (*fan)(void *, unsigned *);
	int (*name)(void *, char *, unsigned);
	int (*node)(void *, unsigned *);
	int (*activity)(void *, struct activity *, unsigned *, uint64_t);
	list_running *graphics, *compute;
} nvml;

/* clang-format off */
/* Where two rows fill one pointer, the later wins if the library has it. */
static const struct {
	void *pointer;
	const char *name;
} symbols[] = {
	{ &nvml.init,          "nvmlInit_v2" },
	{ &nvml.shutdown,      "nvmlShutdown" },
	{ &nvml.error,         "nvmlErrorString" },
	{ &nvml.handle,        "nvmlDeviceGetHandleByPciBusId_v2" },
	{ &nvml.rates,         "nvmlDeviceGetUtilizationRates" },
	{ &nvml.encoder,       "nvmlDeviceGetEncoderUtilization" },
	{ &nvml.decoder,       "nvmlDeviceGetDecoderUtilization" },
	{ &nvml.memory_v2,     "nvmlDeviceGetMemoryInfo_v2" },
	{ &nvml.memory,        "nvmlDeviceGetMemoryInfo" },
	{ &nvml.clock,         "nvmlDeviceGetClockInfo" },
	{ &nvml.temperature_v, "nvmlDeviceGetTemperatureV" },
	{ &nvml.temperature,   "nvmlDeviceGetTemperature" },
	{ &nvml.power,         "nvmlDeviceGetPowerUsage" },
	{ &nvml.fan,           "nvmlDeviceGetFanSpeed" },
	{ &nvml.name,          "nvmlDeviceGetName" },
	{ &nvml.node,          "nvmlDeviceGetMinorNumber" },
	{ &nvml.activity,      "nvmlDeviceGetProcessUtilization" },
	{ &nvml.graphics,      "nvmlDeviceGetGraphicsRunningProcesses_v2" },
	{ &nvml.graphics,      "nvmlDeviceGetGraphicsRunningProcesses_v3" },
	{ &nvml.compute,       "nvmlDeviceGetComputeRunningProcesses_v2" },
	{ &nvml.compute,       "nvmlDeviceGetComputeRunningProcesses_v3" },
};
/* clang-format on */

/* True if the library has the function and the call succeeds. */
#define ASK(function, ...)                                                     \
	(nvml.function && nvml.function(dev->nvml.handle, __VA_ARGS__) == 0)

static int
nvml_init(struct device *dev, struct verdict *verdict)
{
	static void *library;

	(void)dev;
	if (!library && !(library = dlopen(LIBRARY, RTLD_LAZY))) {
		PRINT(verdict->why, "cannot load NVIDIA's library: %s",
		      dlerror());
		return -ENOENT;
	}
	for (size_t i = 0; i < LENGTH(symbols); i++) {
		void *function = dlsym(library, symbols[i].name);

		if (function)
			memcpy(symbols[i].pointer, &function, sizeof(function));
	}
	if (nvml.init && nvml.shutdown && nvml.handle && nvml.rates)
		return 0;
	PRINT(verdict->why, LIBRARY " lacks a function that gpubar needs");
	return -ENOSYS;
}

/* The library works on all of the driver's GPUs at once. */
static bool
would_wake_a_gpu(const struct device *dev)
{
	for (size_t i = 0; i < device_count; i++)
		if (devices[i]->driver == dev->driver &&
		    power_status(devices[i]) != AWAKE)
			return true;
	return false;
}

static void
nvml_finish(struct device *dev)
{
	if (dev->nvml.handle)
		nvml.shutdown();
	dev->nvml.handle = NULL;
}

static void
nvml_release(struct device *dev)
{
	if (dev->nvml.handle && !would_wake_a_gpu(dev))
		nvml_finish(dev);
}

static int
attach(struct device *dev)
{
	char name[sizeof(dev->gpu.name)];
	unsigned minor;
	int error = nvml.init();

	if (error)
		return error;
	error = nvml.handle(dev->gpu.id, &dev->nvml.handle);
	if (error) {
		dev->nvml.handle = NULL;
		nvml.shutdown();
		return error;
	}
	if (request->wants & WANT_NAME && ASK(name, name, sizeof(name)))
		COPY_STRING(dev->gpu.name, name);
	if (ASK(node, &minor))
		dev->numbers[MAX_NODES] = makedev(NVIDIA_MAJOR, minor);
	return 0;
}

static void
add_engine(struct gpu *gpu, struct engine engine)
{
	if (engine.busy <= 100)
		gpu->engines[gpu->engine_count++] = engine;
}

static void
read_memory(struct device *dev)
{
	struct memory_v2 memory = { .version = VERSIONED(memory, 2) };
	uint64_t total_free_used[3];
	double *value = dev->gpu.value;

	if (ASK(memory_v2, &memory)) {
		value[MEM] = (double)memory.used;
		value[MEM_TOTAL] = (double)memory.total;
	} else if (ASK(memory, total_free_used)) {
		value[MEM] = (double)total_free_used[2];
		value[MEM_TOTAL] = (double)total_free_used[0];
	}
}

static void
read_sensors(struct device *dev)
{
	struct temperature temperature = { .version =
		                                   VERSIONED(temperature, 1) };
	double *value = dev->gpu.value;
	unsigned wants = request->wants, number;

	if (wants & WANT_MEMORY)
		read_memory(dev);
	if (wants & WANT(FREQ) && ASK(clock, 0, &number))
		value[FREQ] = number;
	if (wants & WANT(TEMP) && ASK(temperature_v, &temperature))
		value[TEMP] = temperature.celsius;
	else if (wants & WANT(TEMP) && ASK(temperature, 0, &number))
		value[TEMP] = number;
	if (wants & WANT(POWER) && ASK(power, &number))
		value[POWER] = number / 1e3;
	if (wants & WANT(FAN) && ASK(fan, &number))
		value[FAN_PERCENT] = number;
}

static struct process *
find_process(struct device *dev, unsigned pid)
{
	struct process *process;

	for (size_t i = 0; i < dev->gpu.process_count; i++)
		if (dev->gpu.processes[i].pid == (pid_t)pid)
			return &dev->gpu.processes[i];
	process = device_add_process(dev, (pid_t)pid);
	read_process_name(process->pid, process->name);
	return process;
}

static void
read_running(struct device *dev, list_running *list)
{
	struct running *running;
	unsigned count = 0;

	if (!list || list(dev->nvml.handle, &count, NULL) != TOO_SMALL)
		return;
	count += SPARE_ROOM;
	running = must(calloc(count, sizeof(*running)));
	if (list(dev->nvml.handle, &count, running) != 0)
		count = 0;
	for (unsigned i = 0; i < count; i++) {
		struct process *process = find_process(dev, running[i].pid);

		if (running[i].bytes != UINT64_MAX)
			process->memory[RESIDENT] = (double)running[i].bytes;
	}
	free(running);
}

static void
read_activity(struct device *dev)
{
	uint64_t since_us = dev->nvml.newest_us;
	struct activity *samples = NULL;
	unsigned count = 0;
	int error = NOT_SUPPORTED;

	if (nvml.activity)
		error = nvml.activity(dev->nvml.handle, NULL, &count, since_us);
	if (error == TOO_SMALL) {
		count += SPARE_ROOM;
		samples = must(calloc(count, sizeof(*samples)));
		error = nvml.activity(dev->nvml.handle, samples, &count,
		                      since_us);
	}
	/* A process with no sample was idle. */
	for (size_t i = 0; i < dev->gpu.process_count; i++)
		if (!error || error == NOT_FOUND)
			dev->gpu.processes[i].busy = 0;
	for (unsigned i = 0; samples && !error && i < count; i++) {
		const struct activity *sample = &samples[i];
		double busy =
			known_max(sample->shader,
		                  known_max(sample->encoder, sample->decoder));
		struct process *process;

		if (sample->time_us <= since_us || busy > 100)
			continue;
		process = find_process(dev, sample->pid);
		process->busy = known_max(process->busy, busy);
		if (sample->time_us > dev->nvml.newest_us)
			dev->nvml.newest_us = sample->time_us;
	}
	free(samples);
}

static int
nvml_sample(struct device *dev, uint64_t now_ns)
{
	struct gpu *gpu = &dev->gpu;
	unsigned rates[2], busy, period_us;
	int error = 0;

	(void)now_ns;
	if (would_wake_a_gpu(dev)) {
		PRINT(gpu->note, "NVML would wake another NVIDIA GPU");
		return 0;
	}
	if (!dev->nvml.handle)
		error = attach(dev);
	if (!error)
		error = nvml.rates(dev->nvml.handle, rates);
	if (error)
		PRINT(gpu->note, "NVML gives no load: %s (error %d)",
		      nvml.error ? nvml.error(error) : "failure", error);
	if (!dev->nvml.handle || (error && error != NOT_SUPPORTED)) {
		nvml_finish(dev);
		return -EIO;
	}
	if (!error) {
		add_engine(gpu, (struct engine){ "gpu", RENDER, rates[0] });
		if (ASK(encoder, &busy, &period_us))
			add_engine(gpu, (struct engine){ "enc", VIDEO, busy });
		if (ASK(decoder, &busy, &period_us))
			add_engine(gpu, (struct engine){ "dec", VIDEO, busy });
	}
	read_sensors(dev);
	if (request->wants & WANT_PROCESSES) {
		read_running(dev, nvml.graphics);
		read_running(dev, nvml.compute);
		read_activity(dev);
	}
	return 0;
}

const struct source nvml_source = {
	.name = "nvml",
	.about = "NVIDIA's library, with all users' work",
	.init = nvml_init,
	.sample = nvml_sample,
	.release = nvml_release,
	.finish = nvml_finish,
	.touches_hardware = true,
	.needs_no_baseline = true,
};

/* NVIDIA's proprietary driver, through its library. Every call wakes a GPU. */
#include <dlfcn.h>
#include <sys/sysmacros.h>

#include "backends/power/pm.h"
#include "backends/trace.h"
#include "source.h"

#define LIBRARY "libnvidia-ml.so.1"
#define VERSIONED(value, version) (sizeof(value) | (version) << 24)
#define SPARE_ROOM 16 /* for processes that start between two calls */

/* Calls the library's function of that name, whose parameters are `types`. */
#define CALL(name, types, ...)                                                 \
	((state->function = dlsym(state->library, name))                       \
	         ? (__extension__(int(*) types) state->function)(__VA_ARGS__)  \
	         : NO_FUNCTION)

enum { NOT_SUPPORTED = 3, NOT_FOUND = 6, TOO_SMALL = 7, NO_FUNCTION = 13 };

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

struct state {
	const char *id;
	void *library, *function;
	void *handle; /* NULL while the library is shut down */
	uint64_t newest_us;
};

/* What a function takes after the handle. */
enum form { ANSWER, WHICH_AND_ANSWER, ANSWER_AND_PERIOD };

/* clang-format off */
static const struct number {
	const char *function;
	enum form form;
	int which;
	enum value value;
	unsigned wants;
	double scale;
	const char *engine;
} numbers[] = {
	{ "nvmlDeviceGetEncoderUtilization", ANSWER_AND_PERIOD, 0, VALUE_VIDEO,       0,                 1,    "enc" },
	{ "nvmlDeviceGetDecoderUtilization", ANSWER_AND_PERIOD, 0, VALUE_VIDEO,       0,                 1,    "dec" },
	{ "nvmlDeviceGetClockInfo",          WHICH_AND_ANSWER,  0, VALUE_FREQ,        WANT(VALUE_FREQ),  1,    NULL },
	{ "nvmlDeviceGetTemperature",        WHICH_AND_ANSWER,  0, VALUE_TEMP,        WANT(VALUE_TEMP),  1,    NULL },
	{ "nvmlDeviceGetPowerUsage",         ANSWER,            0, VALUE_POWER,       WANT(VALUE_POWER), 1e-3, NULL },
	{ "nvmlDeviceGetFanSpeed",           ANSWER,            0, VALUE_FAN_PERCENT, WANT(VALUE_FAN),   1,    NULL },
};
/* clang-format on */

static bool
init(void *opaque, const struct probe *probe, struct verdict *verdict)
{
	struct state *state = opaque;

	state->id = probe->dev->is.id;
	if (!(state->library = dlopen(LIBRARY, RTLD_LAZY)))
		PRINT(verdict->why, "cannot load NVIDIA's library: %s",
		      trace_is_on() ? last_part(dlerror()) : dlerror());
	return state->library;
}

/* The library works on all of the driver's GPUs at once. */
static bool
would_wake_a_gpu(const struct probe *probe)
{
	for (size_t i = 0; i < probe->devices->count; i++) {
		const struct device *dev = probe->devices->each[i];

		if (dev->driver == probe->dev->driver && !pm_is_awake(dev))
			return true;
	}
	return false;
}

static void
finish(void *opaque)
{
	struct state *state = opaque;

	if (state->handle)
		(void)CALL("nvmlShutdown", (void), );
	state->handle = NULL;
}

static void
release(void *state, const struct probe *probe)
{
	if (((struct state *)state)->handle && !would_wake_a_gpu(probe))
		finish(state);
}

/* Passes the error on. */
static int
traced(const struct state *state, const char *function, int error,
       const void *answer, size_t size)
{
	char path[PATH_SIZE];

	if (trace_is_on()) {
		PRINT(path, "nvml/%s/%s", state->id, function);
		trace_numbers(path, error, answer, sizeof(unsigned),
		              size / sizeof(unsigned));
	}
	return error;
}

static int
ask(struct state *state, const char *function, void *answer, size_t size)
{
	return traced(state, function,
	              CALL(function, (void *, void *), state->handle, answer),
	              answer, size);
}

static int
attach(struct state *state, const struct probe *probe, struct reading *reading)
{
	static const char get_handle[] = "nvmlDeviceGetHandleByPciBusId_v2";
	char name[PRODUCT_SIZE] = "";
	int error = CALL("nvmlInit_v2", (void), );
	unsigned minor = 0;

	trace_numbers("nvml/nvmlInit_v2", error, NULL, 0, 0);
	if (error)
		return error;
	error = CALL(get_handle, (const char *, void **), state->id,
	             &state->handle);
	if (traced(state, get_handle, error, NULL, 0)) {
		state->handle = NULL;
		(void)CALL("nvmlShutdown", (void), );
		return error;
	}
	if (probe->request->wants & WANT_NAME &&
	    !CALL("nvmlDeviceGetName", (void *, char *, unsigned),
	          state->handle, name, sizeof(name)))
		COPY_STRING(reading->name, name);
	if (!ask(state, "nvmlDeviceGetMinorNumber", &minor, sizeof(minor)))
		reading->node = makedev(NVIDIA_MAJOR, minor);
	return 0;
}

static void
add_engine(struct reading *reading, const char *name, enum value class,
           double busy)
{
	struct engine engine = { .class = class, .busy = busy };

	COPY_STRING(engine.name, name);
	if (busy <= 100)
		reading_add_engine(reading, engine);
}

static void
read_number(struct state *state, const struct number *row,
            struct reading *reading)
{
	unsigned number = 0, period_us;
	int error;

	if (row->form == WHICH_AND_ANSWER)
		error = CALL(row->function, (void *, int, unsigned *),
		             state->handle, row->which, &number);
	else if (row->form == ANSWER_AND_PERIOD)
		error = CALL(row->function, (void *, unsigned *, unsigned *),
		             state->handle, &number, &period_us);
	else
		error = CALL(row->function, (void *, unsigned *), state->handle,
		             &number);
	traced(state, row->function, error, &number, sizeof(number));
	if (!error && row->engine)
		add_engine(reading, row->engine, row->value, number);
	else if (!error)
		reading->value[row->value] = number * row->scale;
}

/* These two answer in structs. Older drivers have only the plainer calls. */
static void
read_structs(struct state *state, unsigned wants, double *value)
{
	struct {
		unsigned version;
		uint64_t total, reserved, free, used;
	} memory = { .version = VERSIONED(memory, 2) };
	struct {
		unsigned version;
		int sensor, celsius;
	} temperature = { .version = VERSIONED(temperature, 1) };
	uint64_t total_free_used[3] = { 0 };

	if (wants & WANT(VALUE_TEMP) && !ask(state, "nvmlDeviceGetTemperatureV",
	                                     &temperature, sizeof(temperature)))
		value[VALUE_TEMP] = temperature.celsius;
	if (!(wants & WANT_MEMORY))
		return;
	if (!ask(state, "nvmlDeviceGetMemoryInfo_v2", &memory,
	         sizeof(memory))) {
		value[VALUE_MEM] = (double)memory.used;
		value[VALUE_MEM_TOTAL] = (double)memory.total;
	} else if (!ask(state, "nvmlDeviceGetMemoryInfo", total_free_used,
	                sizeof(total_free_used))) {
		value[VALUE_MEM] = (double)total_free_used[2];
		value[VALUE_MEM_TOTAL] = (double)total_free_used[0];
	}
}

static struct process *
find_process(const struct probe *probe, struct reading *reading, unsigned pid)
{
	struct process *process;

	for (size_t i = 0; i < reading->process_count; i++)
		if (reading->processes[i].pid == (pid_t)pid)
			return &reading->processes[i];
	process = reading_add_process(reading, (pid_t)pid);
	process_name(probe->request, process->pid, process->name);
	return process;
}

static void
read_running(struct state *state, const struct probe *probe,
             struct reading *reading, const char *function)
{
	struct running *running = NULL;
	unsigned count = 0;
	int error = TOO_SMALL;

	for (int tries = 0; tries < 2 && error == TOO_SMALL; tries++) {
		if (tries)
			running = must(
				calloc(count += SPARE_ROOM, sizeof(*running)));
		error = CALL(function, (void *, unsigned *, void *),
		             state->handle, &count, running);
	}
	traced(state, function, error, running,
	       running ? count * sizeof(*running) : 0);
	for (unsigned i = 0; running && !error && i < count; i++) {
		struct process *process =
			find_process(probe, reading, running[i].pid);

		if (running[i].bytes != UINT64_MAX)
			process->memory[MEMORY_RESIDENT] =
				(double)running[i].bytes;
	}
	free(running);
}

static void
read_activity(struct state *state, const struct probe *probe,
              struct reading *reading)
{
	static const char function[] = "nvmlDeviceGetProcessUtilization";
	uint64_t since_us = state->newest_us;
	struct activity *samples = NULL;
	unsigned count = 0;
	int error = TOO_SMALL;

	for (int tries = 0; tries < 2 && error == TOO_SMALL; tries++) {
		if (tries)
			samples = must(
				calloc(count += SPARE_ROOM, sizeof(*samples)));
		error = CALL(function, (void *, void *, unsigned *, uint64_t),
		             state->handle, samples, &count, since_us);
	}
	traced(state, function, error, samples,
	       samples ? count * sizeof(*samples) : 0);
	/* A process with no sample was idle. */
	for (size_t i = 0; i < reading->process_count; i++)
		if (!error || error == NOT_FOUND)
			reading->processes[i].busy = 0;
	for (unsigned i = 0; samples && !error && i < count; i++) {
		const struct activity *sample = &samples[i];
		double busy =
			known_max(sample->shader,
		                  known_max(sample->encoder, sample->decoder));
		struct process *process;

		if (sample->time_us <= since_us || busy > 100)
			continue;
		process = find_process(probe, reading, sample->pid);
		process->busy = known_max(process->busy, busy);
		if (sample->time_us > state->newest_us)
			state->newest_us = sample->time_us;
	}
	free(samples);
}

static void
explain(struct state *state, struct reading *reading, int error)
{
	const char *(*describe)(int) = __extension__(const char *(*)(int))
		dlsym(state->library, "nvmlErrorString");

	PRINT(reading->note, "NVML gives no load: %s (error %d)",
	      describe ? describe(error) : "failure", error);
}

static bool
read_load(void *opaque, const struct probe *probe, struct reading *reading)
{
	unsigned wants = probe->request->wants, rates[2] = { 0 };
	struct state *state = opaque;
	int error = 0;

	if (would_wake_a_gpu(probe)) {
		PRINT(reading->note, "NVML would wake another NVIDIA GPU");
		return true;
	}
	if (!state->handle)
		error = attach(state, probe, reading);
	if (!error)
		error = ask(state, "nvmlDeviceGetUtilizationRates", rates,
		            sizeof(rates));
	if (error)
		explain(state, reading, error);
	if (!state->handle || (error && error != NOT_SUPPORTED)) {
		finish(state);
		return false;
	}
	if (!error)
		add_engine(reading, "gpu", VALUE_RENDER, rates[0]);
	read_structs(state, wants, reading->value);
	for (const struct number *row = numbers;
	     row < numbers + LENGTH(numbers); row++)
		if (row->engine ? !error
		                : wants & row->wants &&
		                          isnan(reading->value[row->value]))
			read_number(state, row, reading);
	if (wants & WANT_PROCESSES) {
		read_running(state, probe, reading,
		             "nvmlDeviceGetGraphicsRunningProcesses_v2");
		read_running(state, probe, reading,
		             "nvmlDeviceGetComputeRunningProcesses_v2");
		read_activity(state, probe, reading);
	}
	return true;
}

const struct source nvml_source = {
	.name = "nvml",
	.about = "NVIDIA's library, with all users' work",
	.flags = NO_BASELINE | LISTS_PROCESSES,
	.size = sizeof(struct state),
	.init = init,
	.touches = always_touches,
	.read = read_load,
	.release = release,
	.finish = finish,
};

/* NVIDIA's proprietary driver, through its library. Every call wakes a GPU. */
#include <sys/sysmacros.h>

#include "backends/fs.h"
#include "backends/power/pm.h"
#include "backends/proc/users.h"
#include "backends/trace.h"
#include "nvml_processes.h"
#include "source.h"

#define VERSIONED(value, version) (sizeof(value) | (version) << 24)
#define LISTS_NS (4950 * MS)
/* The driver's own figure covers its last window, of from 1/6 s to 1 s. */
#define SHORTEST_WINDOW_NS (200 * MS)
#define WINDOW_NS (1050 * MS)
#define CLOSE                                                                  \
	5 /* points, within which that figure is kept, as nvidia-smi's is */
#define LONGEST_PAUSE_NS (300 * SECOND)
#define GET(name, answer)                                                      \
	nvml_get(&state->nvml, (struct nvml_call){ .function = (name) },       \
	         &(answer), sizeof(answer))

struct state {
	struct nvml nvml;
	struct nvml_processes processes;
	struct retry retry;
	int error; /* of the last try to attach */
	bool never_sleeps, has_display, has_unlisted_work;
	bool is_unused; /* so it is let go until someone opens it */
	uint64_t attached_ns, listed_ns, read_ns, newest_us;
	int users_fd;
	double users; /* of the kernel module: one for each open file */
};

/* clang-format off */
static const struct number {
	struct nvml_call call;
	double scale;
	enum value value;
	unsigned wants;
	const char *engine;
} numbers[] = {
	{ { "EncoderUtilization", NVML_ANSWER_PERIOD, 0, 0 }, 1,    VALUE_VIDEO,       0,                 "enc" },
	{ { "DecoderUtilization", NVML_ANSWER_PERIOD, 0, 0 }, 1,    VALUE_VIDEO,       0,                 "dec" },
	{ { "ClockInfo",          NVML_WHICH_ANSWER,  0, 0 }, 1,    VALUE_FREQ,        WANT(VALUE_FREQ),  NULL },
	{ { "Temperature",        NVML_WHICH_ANSWER,  0, 0 }, 1,    VALUE_TEMP,        WANT(VALUE_TEMP),  NULL },
	{ { "PowerUsage",         NVML_ANSWER,        0, 0 }, 1e-3, VALUE_POWER,       WANT(VALUE_POWER), NULL },
	{ { "FanSpeed",           NVML_ANSWER,        0, 0 }, 1,    VALUE_FAN_PERCENT, WANT(VALUE_FAN),   NULL },
};
/* clang-format on */

static const struct doubt window_doubt = {
	"the driver's figure covers only the last second",
	"use an interval of 1 s or less",
};
static const struct doubt unused_doubt = {
	"nothing has the device open, so gpubar has let go of it too",
	"start a program on it, and it is read again",
};

static bool
init(void *opaque, const struct probe *probe, struct verdict *verdict)
{
	struct state *state = opaque;
	const char *fault = nvml_load(&state->nvml, probe->dev->is.id);

	if (fault)
		PRINT(verdict->why, "cannot load NVIDIA's library: %s", fault);
	else
		watch_count_opens(probe->scan->watch);
	state->users = UNKNOWN;
	return !fault;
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

/* It also tells of opens in containers, which send no event. */
static bool
users_grew(struct state *state)
{
	double before = state->users;

	state->users =
		fs_number(&state->users_fd, "/sys/module/nvidia", "refcnt");
	return state->users > before;
}

static void
release(void *opaque, const struct probe *probe)
{
	struct state *state = opaque;

	if (!state->nvml.handle || would_wake_a_gpu(probe))
		return;
	nvml_detach(&state->nvml);
	users_grew(state);
}

/* While the library is attached, the opens may be its own. */
static bool
was_opened(void *opaque, bool has_event)
{
	struct state *state = opaque;

	if (state->nvml.handle || !(users_grew(state) || has_event))
		return false;
	state->is_unused = false;
	return true;
}

/* power/control proves nothing: udev rules set it to auto on desktops too. */
static bool
never_sleeps(const struct probe *probe)
{
	static const char label[] = "Runtime D3 status:";
	char path[PATH_SIZE], text[1024];
	const char *name = path + strlen("/proc/"), *status;
	ssize_t length;

	PRINT(path, "/proc/driver/nvidia/gpus/%s/power", probe->dev->is.id);
	length = fs_read(NULL, probe->request->proc, name, text, sizeof(text));
	trace_read(clock_ns(CLOCK_MONOTONIC), path, text, length);
	if (!(status = strstr(text, label)))
		return false;
	status += strlen(label) + strspn(status + strlen(label), " \t");
	return !strncmp(status, "Disabled", strlen("Disabled")) ||
	       !strncmp(status, "Not", strlen("Not"));
}

/* Each failure can write to the kernel's log, so they are tried ever less. */
static int
attach(struct state *state, const struct probe *probe, struct reading *reading)
{
	char name[PRODUCT_SIZE] = "";
	unsigned minor = 0;

	if (!retry_due(&state->retry, probe->now_ns, LONGEST_PAUSE_NS))
		return state->error;
	if ((state->error = nvml_attach(&state->nvml)) == NVML_MISMATCH)
		state->retry = (struct retry){ probe->now_ns + LONGEST_PAUSE_NS,
			                       LONGEST_PAUSE_NS };
	if (state->error)
		return state->error;
	state->attached_ns = probe->now_ns;
	state->never_sleeps = never_sleeps(probe);
	if (probe->request->wants & WANT_NAME && !reading->name[0] &&
	    !nvml_get(&state->nvml,
	              (struct nvml_call){ "Name", .form = NVML_TEXT_SIZE },
	              name, sizeof(name)))
		COPY_STRING(reading->name, name);
	if (!GET("MinorNumber", minor))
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

/* The mean of the driver's samples, if they cover the time since the last. */
static double
mean_load(struct state *state, uint64_t span_ns)
{
	struct nvml_call call = { "Samples", NVML_WHICH_SINCE_TYPE_COUNT_LIST,
		                  1, state->newest_us };
	const struct sample {
		uint64_t time_us;
		unsigned percent, unused;
	} * each;
	uint64_t oldest_us = UINT64_MAX;
	double sum = 0, used = 0;
	unsigned count;
	void *items;

	nvml_list(&state->nvml, call, &items, &count, sizeof(*each));
	for (each = items; count--; each++) {
		if (each->time_us <= call.since_us || each->percent > 100)
			continue;
		if (each->time_us < oldest_us)
			oldest_us = each->time_us;
		if (each->time_us > state->newest_us)
			state->newest_us = each->time_us;
		sum += each->percent;
		used++;
	}
	free(items);
	return used > 0 && call.since_us &&
	                       (state->newest_us - oldest_us) * 1000 +
	                                       WINDOW_NS >=
	                               span_ns
	               ? sum / used
	               : UNKNOWN;
}

static int
read_shaders(struct state *state, const struct probe *probe,
             struct reading *reading)
{
	uint64_t interval_ns = probe->request->interval_ns;
	uint64_t span_ns = state->read_ns ? probe->now_ns - state->read_ns : 0;
	unsigned rates[2] = { 0 };
	int error = GET("UtilizationRates", rates);
	double mean = UNKNOWN;

	state->read_ns = probe->now_ns;
	if (error)
		return error;
	if (interval_ns > SHORTEST_WINDOW_NS)
		mean = mean_load(state, span_ns);
	/* After a rest, the samples are of more than this line's interval. */
	if (span_ns > interval_ns * 3 / 2 + SHORTEST_WINDOW_NS ||
	    (span_ns <= WINDOW_NS && fabs(mean - rates[0]) < CLOSE))
		mean = UNKNOWN;
	if (isnan(mean) && interval_ns > WINDOW_NS && span_ns > WINDOW_NS)
		reading->doubt = &window_doubt;
	add_engine(reading, "gpu", VALUE_RENDER, isnan(mean) ? rates[0] : mean);
	return 0;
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

	if (wants & WANT(VALUE_TEMP) && !GET("TemperatureV", temperature))
		value[VALUE_TEMP] = temperature.celsius;
	if (!(wants & WANT_MEMORY))
		return;
	if (!GET("MemoryInfo_v2", memory)) {
		value[VALUE_MEM] = (double)memory.used;
		value[VALUE_MEM_TOTAL] = (double)memory.total;
	} else if (!GET("MemoryInfo", total_free_used)) {
		value[VALUE_MEM] = (double)total_free_used[2];
		value[VALUE_MEM_TOTAL] = (double)total_free_used[0];
	}
}

static void
read_numbers(struct state *state, unsigned wants, struct reading *reading)
{
	bool has_load = reading->engine_count;

	read_structs(state, wants, reading->value);
	for (const struct number *row = numbers;
	     row < numbers + LENGTH(numbers); row++) {
		bool is_wanted =
			row->engine ? has_load
				    : wants & row->wants &&
					      isnan(reading->value[row->value]);
		unsigned number = 0;

		if (!is_wanted ||
		    nvml_get(&state->nvml, row->call, &number, sizeof(number)))
			continue;
		if (row->engine)
			add_engine(reading, row->engine, row->value, number);
		else
			reading->value[row->value] = number * row->scale;
	}
}

/* What keeps the card awake, and whether gpubar is all that holds it. */
static void
read_users(struct state *state, const struct probe *probe,
           struct reading *reading)
{
	bool wants_list = probe->request->wants & WANT_PROCESSES, may_be_unused;
	unsigned display = 0;

	reading_sum_up(reading);
	may_be_unused = !GET("DisplayActive", display) && !display &&
	                !probe->can_suspend;
	state->has_display = display;
	state->listed_ns = probe->now_ns;
	if (display && !wants_list)
		return;
	nvml_processes_read(&state->processes, &state->nvml, probe->request,
	                    wants_list || (may_be_unused &&
	                                   reading->value[VALUE_BUSY] == 0));
	/* In a container the lists leave out the host's processes. */
	state->has_unlisted_work |=
		state->processes.is_empty && reading->value[VALUE_BUSY] > 0;
	state->is_unused = may_be_unused && state->processes.is_empty &&
	                   !state->has_unlisted_work &&
	                   probe->now_ns - state->attached_ns >= LISTS_NS &&
	                   !users_exist(probe->scan, probe->dev, reading->node,
	                                probe->now_ns);
}

static void
explain(struct state *state, struct reading *reading, int error)
{
	PRINT(reading->note, "NVML gives no load: %s (error %d)%s",
	      nvml_describe(&state->nvml, error), error,
	      error == NVML_MISMATCH ? "; the driver was upgraded, so reboot"
	                             : "");
}

static bool
read_load(void *opaque, const struct probe *probe, struct reading *reading)
{
	struct state *state = opaque;
	int error = 0;

	if (state->is_unused && !probe->can_suspend) {
		add_engine(reading, "gpu", VALUE_RENDER, 0);
		reading->doubt = &unused_doubt;
		reading->is_held_awake = state->never_sleeps;
		return true;
	}
	if (would_wake_a_gpu(probe)) {
		PRINT(reading->note, "NVML would wake another NVIDIA GPU");
		return true;
	}
	if (!state->nvml.handle)
		error = attach(state, probe, reading);
	if (!error)
		error = read_shaders(state, probe, reading);
	if (error)
		explain(state, reading, error);
	if (error == NVML_GPU_LOST || error == NVML_UNINITIALIZED) {
		nvml_detach(&state->nvml);
		state->error = error;
	}
	if (!state->nvml.handle)
		return false;
	state->retry = (struct retry){ 0 };
	read_numbers(state, probe->request->wants, reading);
	if (!state->listed_ns || probe->now_ns - state->listed_ns >= LISTS_NS)
		read_users(state, probe, reading);
	if (probe->request->wants & WANT_PROCESSES)
		nvml_processes_report(&state->processes, reading);
	reading->is_held_awake = state->never_sleeps || state->has_display ||
	                         state->processes.has_compute;
	if (state->is_unused)
		release(state, probe);
	return true;
}

static void
finish(void *opaque)
{
	struct state *state = opaque;

	nvml_detach(&state->nvml);
	fs_close(&state->users_fd);
	free(state->processes.list.processes);
}

const struct source nvml_source = {
	.name = "nvml",
	.about = "NVIDIA's library, with all users' work",
	.flags = NO_BASELINE | LISTS_PROCESSES,
	.size = sizeof(struct state),
	.init = init,
	.touches = always_touches,
	.was_opened = was_opened,
	.read = read_load,
	.release = release,
	.finish = finish,
};

/*
 * NVIDIA's proprietary driver, through its library, NVML. Every call wakes a
 * GPU. To attach is to start the library and get the GPU's handle. gpubar
 * detaches during a rest, and also from an unused card that never sleeps, so
 * that the card can be given to a virtual machine.
 */
#include <sys/sysmacros.h>

#include "backends/devices/names.h"
#include "backends/power/pm.h"
#include "backends/source.h"
#include "backends/system/fs.h"
#include "backends/system/stall.h"
#include "nvml_values.h"

#define LISTS_NS (4950 * MS) /* between two listings of the processes */
/* The driver's own figure covers its last window, of from 1/6 s to 1 s. */
#define SHORTEST_WINDOW_NS (200 * MS)
#define WINDOW_NS (1050 * MS)
/* For this long after an attach, that window may hold the driver's start. */
#define STARTING_NS (900 * MS)
#define LONGEST_ATTACH_NS (5 * SECOND)
#define CLOSE 5 /* points: a mean this near the driver's figure is not used */
#define LONGEST_PAUSE_NS (300 * SECOND)
#define LONGEST_AWAY_NS (60 * SECOND) /* detached from an unused card */
#define GET(name, answer) NVML_GET(&state->nvml, name, answer)

struct state {
	struct nvml nvml;
	struct processes list;
	struct nvml_values values;
	/* When to retry an attach, and to restart NVML after failed reads. */
	struct retry retry, restart;
	int error, load_error; /* of the last attach, and the last load read */
	bool never_sleeps, has_display, has_compute, has_mig;
	bool has_unlisted_work; /* at the last listing: load, but no process */
	uint64_t unlisted_ns;   /* when two listings in a row had that; or 0 */
	bool is_unused;   /* no program uses the card, so gpubar detaches */
	uint64_t away_ns; /* how long to stay detached from an unused card */
	uint64_t started_ns, attached_ns, listed_ns, read_ns;
	uint64_t newest_us, newest_activity_us; /* of the samples seen so far */
	double users; /* the kernel module's refcount: one per open file */
};

/* The layouts of NVML's entries for a running process, and for its load. */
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

static const struct doubt window_doubt = {
	"the driver's figure covers only the last second",
	"use an interval of 1 s or less",
};
static const struct doubt attach_doubt = {
	"the driver is starting, so these are the last figures",
	"wait a few seconds",
};
static const struct doubt start_doubt = {
	"the driver has just started, which looks like work on a card with ECC",
	"wait a second",
};
static const struct doubt unused_doubt = {
	"nothing has the device open, so it is read only now and then",
	"none is needed: it is read at once when a program opens it",
};

static bool
init(struct state *state, const struct context *ctx, struct verdict *verdict)
{
	const char *fault = nvml_open_library(&state->nvml, ctx->dev->is.id);

	if (fault)
		PRINT(verdict->why, "cannot load NVIDIA's library: %s", fault);
	else
		watch_count_opens(ctx->scan->watch);
	state->users = UNKNOWN;
	return !fault;
}

/* The library works on all of the driver's GPUs at once. */
static bool
would_wake_a_gpu(const struct context *ctx)
{
	for (size_t i = 0; i < ctx->scan->devices->count; i++) {
		const struct device *dev = ctx->scan->devices->each[i];

		if (dev->driver == ctx->dev->driver && !pm_is_awake(dev))
			return true;
	}
	return false;
}

/* The module's refcount shows opens in containers, which inotify misses. */
static bool
users_grew(struct state *state)
{
	double before = state->users;

	state->users = fs_number("/sys/module/nvidia", "refcnt");
	return state->users > before;
}

static void
detach(struct state *state)
{
	if (!state->nvml.is_started)
		return;
	nvml_detach(&state->nvml);
	users_grew(state);
}

static void
add_hints(struct state *state, const struct context *ctx, struct hints *hints)
{
	(void)ctx;
	if (state->never_sleeps)
		hints->keeper = BY_DRIVER;
	else if (state->has_display || state->has_compute)
		hints->keeper = state->has_display ? BY_DISPLAY : BY_WORK;
	/* While the library is attached, the opens may be its own. */
	hints->was_opened = !state->nvml.is_started &&
	                    (users_grew(state) || hints->was_opened);
	state->is_unused &= !hints->was_opened;
}

/*
 * Asks the driver whether the card can sleep. power/control proves nothing,
 * since udev rules set it to auto on desktops too.
 */
static bool
never_sleeps(const struct context *ctx)
{
	static const char label[] = "Runtime D3 status:";
	char name[PATH_SIZE], text[1024];
	const char *status;

	PRINT(name, "driver/nvidia/gpus/%s/power", ctx->dev->is.id);
	fs_read(ctx->request->proc, name, text, sizeof(text));
	if (!(status = strstr(text, label)))
		return false;
	status += strlen(label) + strspn(status + strlen(label), " \t");
	return !strncmp(status, "Disabled", strlen("Disabled")) ||
	       !strncmp(status, "Not", strlen("Not"));
}

/* A failed attach can write to the kernel's log, so retries grow rarer. */
static int
attach(struct state *state, const struct context *ctx, struct reading *reading)
{
	char name[PRODUCT_SIZE] = "";
	struct nvml_call mig_mode = { "MigMode", .form = NVML_ANSWER_MORE };
	unsigned minor = 0, mig = 0;

	if (!retry_due(&state->retry, ctx->now_ns, LONGEST_PAUSE_NS) &&
	    state->error)
		return state->error;
	if (!state->nvml.is_started)
		state->started_ns = ctx->now_ns;
	/* A card that was not in use takes a second or two to start. */
	stall_be_patient(ctx->request->once);
	reading->patient_until_ns = ctx->now_ns + LONGEST_ATTACH_NS;
	reading->patient_doubt = &attach_doubt;
	state->error = nvml_attach(&state->nvml);
	reading->patient_until_ns = 0;
	stall_be_patient(false);
	if (state->error == NVML_MISMATCH)
		state->retry = (struct retry){ ctx->now_ns + LONGEST_PAUSE_NS,
			                       LONGEST_PAUSE_NS };
	if (state->error)
		return state->error;
	state->attached_ns = clock_ns(CLOCK_MONOTONIC);
	/* Stay detached 20 times as long as an attach takes, within limits. */
	state->away_ns = (uint64_t)at_most(
		LONGEST_AWAY_NS, known_max(STEADY_NS - 50 * MS,
	                                   20 * (double)(state->attached_ns -
	                                                 state->started_ns)));
	state->never_sleeps = never_sleeps(ctx);
	if (ctx->request->wants & WANT_NAME && !reading->name[0] &&
	    !nvml_get(&state->nvml,
	              (struct nvml_call){ "Name", .form = NVML_TEXT_SIZE },
	              name, sizeof(name)))
		COPY_STRING(reading->name, name);
	if (!GET("MinorNumber", minor))
		reading->node = makedev(NVIDIA_MAJOR, minor);
	state->has_mig =
		!nvml_get(&state->nvml, mig_mode, &mig, sizeof(mig)) && mig;
	return 0;
}

static void
add_engine(struct reading *reading, const char *name, double busy)
{
	struct engine engine;

	engine_init(&engine, name, strlen(name), KIND_DGPU);
	engine.busy = busy;
	if (busy <= 100)
		reading_add_engine(reading, engine);
}

/* Samples are stamped by the wall clock, which may have been set back. */
static bool
is_to_come(uint64_t time_us)
{
	return time_us > (clock_ns(CLOCK_REALTIME) + SECOND) / 1000;
}

/* Returns the time after which samples are new. */
static uint64_t
rewind_if_ahead(uint64_t *newest_us)
{
	if (is_to_come(*newest_us))
		*newest_us = (clock_ns(CLOCK_REALTIME) - WINDOW_NS) / 1000;
	return *newest_us;
}

/* The mean of the driver's new samples; UNKNOWN unless they cover `span_ns`. */
static double
mean_load(struct state *state, uint64_t span_ns, unsigned momentary)
{
	/* The 1 selects the samples of the GPU's load. */
	struct nvml_call call = { "Samples", NVML_WHICH_SINCE_TYPE_COUNT_LIST,
		                  1, rewind_if_ahead(&state->newest_us) };
	const struct sample {
		uint64_t time_us;
		unsigned percent, unused;
	} * each;
	uint64_t oldest_us = UINT64_MAX;
	double sum = 0, used = 0;
	unsigned count;
	void *items;

	/* An idle card takes no samples. */
	if (nvml_list(&state->nvml, call, &items, &count, sizeof(*each)) ==
	            NVML_NOT_FOUND &&
	    !momentary)
		return 0;
	for (each = items; count--; each++) {
		if (each->time_us <= call.since_us ||
		    is_to_come(each->time_us) || each->percent > 100)
			continue;
		if (each->time_us < oldest_us)
			oldest_us = each->time_us;
		if (each->time_us > state->newest_us)
			state->newest_us = each->time_us;
		sum += each->percent;
		used++;
	}
	return used > 0 && call.since_us &&
	                       (state->newest_us - oldest_us) * 1000 +
	                                       WINDOW_NS >=
	                               span_ns
	               ? sum / used
	               : UNKNOWN;
}

static int
read_shaders(struct state *state, const struct context *ctx,
             struct reading *reading)
{
	uint64_t interval_ns = ctx->request->interval_ns;
	uint64_t span_ns = state->read_ns ? ctx->now_ns - state->read_ns : 0;
	unsigned rates[2] = { 0 };
	int error = GET("UtilizationRates", rates);
	double mean = UNKNOWN;

	state->read_ns = ctx->now_ns;
	if (error)
		return error;
	reading->value[VALUE_MEM_BUSY] =
		value_if_possible(VALUE_MEM_BUSY, rates[1]);
	if (interval_ns > SHORTEST_WINDOW_NS)
		mean = mean_load(state, span_ns, rates[0]);
	/* After a rest, the samples cover more than this tick's interval. */
	if (span_ns > interval_ns * 3 / 2 + SHORTEST_WINDOW_NS ||
	    (span_ns <= WINDOW_NS && fabs(mean - rates[0]) < CLOSE))
		mean = UNKNOWN;
	if (isnan(mean) && interval_ns > WINDOW_NS && span_ns > WINDOW_NS)
		reading->doubt = &window_doubt;
	add_engine(reading, "gpu", isnan(mean) ? rates[0] : mean);
	return 0;
}

static void
read_codecs(struct state *state, struct reading *reading)
{
	static const char *const functions[][2] = {
		{ "EncoderUtilization", "enc" }, { "DecoderUtilization", "dec" }
	};

	for (size_t i = 0; i < LENGTH(functions); i++) {
		struct nvml_call call = { functions[i][0],
			                  .form = NVML_ANSWER_MORE };
		unsigned percent = 0;

		if (!nvml_get(&state->nvml, call, &percent, sizeof(percent)))
			add_engine(reading, functions[i][1], percent);
	}
}

/* The _v3 calls of some drivers write entries of another size. */
static int
read_running(struct processes *list, struct nvml *nvml, const char *function)
{
	void *items;
	unsigned count;
	int error = nvml_list(
		nvml, (struct nvml_call){ function, .form = NVML_COUNT_LIST },
		&items, &count, sizeof(struct running));

	for (const struct running *each = items; count--; each++) {
		struct process *process =
			processes_get(list, (pid_t)each->pid, "");

		if (each->bytes != UINT64_MAX)
			process->memory[MEMORY_RESIDENT] = (double)each->bytes;
	}
	/* An old card has no lists. It counts as empty, so gpubar detaches. */
	return error == NVML_NOT_SUPPORTED ? 0 : error;
}

/* Sets each process's load. NVML also has samples of dead and bogus pids. */
static void
read_activity(struct state *state)
{
	struct nvml_call call = { "ProcessUtilization", NVML_LIST_COUNT_SINCE,
		                  0,
		                  rewind_if_ahead(&state->newest_activity_us) };
	struct processes *list = &state->list;
	void *items;
	unsigned count;
	int error = nvml_list(&state->nvml, call, &items, &count,
	                      sizeof(struct activity));

	/* A process with no sample was idle. */
	for (size_t i = 0; i < list->count; i++)
		if (!error || error == NVML_NOT_FOUND)
			list->each[i].busy = 0;
	for (const struct activity *each = items; count--; each++) {
		double busy = known_max(
			each->shader, known_max(each->encoder, each->decoder));
		struct process *process =
			processes_find(list, (pid_t)each->pid);

		if (!process || each->time_us <= call.since_us ||
		    is_to_come(each->time_us) || busy > 100)
			continue;
		process->busy = known_max(process->busy, busy);
		if (each->time_us > state->newest_activity_us)
			state->newest_activity_us = each->time_us;
	}
}

/* Copies the last listing, with no process busier than the device is now. */
static void
report_processes(const struct processes *list, struct reading *reading)
{
	double bytes = UNKNOWN;

	for (size_t i = 0; i < list->count; i++) {
		struct process *process = processes_add(&reading->processes, 0);

		*process = list->each[i];
		process->busy =
			at_most(reading->value[VALUE_BUSY], process->busy);
		bytes = known_sum(bytes, process->memory[MEMORY_RESIDENT]);
	}
	if (isnan(reading->value[VALUE_MEM]))
		reading->value[VALUE_MEM] = bytes;
}

/*
 * Lists the compute processes, and maybe the graphics ones. Each list takes a
 * lock that games need. True only if both lists were read and are empty.
 */
static bool
list_processes(struct state *state, const struct context *ctx,
               bool with_graphics)
{
	struct processes *list = &state->list;
	bool has_failed;

	list->count = 0;
	has_failed =
		read_running(list, &state->nvml, "ComputeRunningProcesses_v2");
	state->has_compute = list->count;
	has_failed |=
		!with_graphics ||
		read_running(list, &state->nvml, "GraphicsRunningProcesses_v2");
	if (ctx->request->wants & WANT_PROCESSES && list->count) {
		for (size_t i = 0; i < list->count; i++)
			process_name(list->each[i].name, ctx->request,
			             list->each[i].pid);
		read_activity(state);
	}
	return !has_failed && !list->count;
}

/* Where the GPU shares the machine's memory, only processes have a figure. */
static bool
needs_processes(const struct context *ctx, const struct reading *reading)
{
	return ctx->request->wants & WANT_PROCESSES ||
	       (ctx->request->wants & WANT_MEMORY &&
	        isnan(reading->value[VALUE_MEM]));
}

/* Finds what keeps the card awake, and whether only gpubar holds it open. */
static void
read_users(struct state *state, const struct context *ctx,
           struct reading *reading)
{
	bool wants_list = needs_processes(ctx, reading);
	bool is_busy = reading->value[VALUE_BUSY] > 0, may_be_unused, is_empty;
	unsigned display = 0;

	may_be_unused = !GET("DisplayActive", display) && !display &&
	                !ctx->can_suspend && !ctx->dev->is_wsl;
	reading->has_display = state->has_display = display;
	state->listed_ns = ctx->now_ns;
	if (display && !wants_list)
		return;
	is_empty = list_processes(state, ctx, wants_list || may_be_unused);
	/*
	 * Work with empty lists may be of a job that has just ended. If it goes
	 * on, it is the host's, which the lists in a container leave out.
	 */
	if (is_empty && is_busy && state->has_unlisted_work)
		state->unlisted_ns = ctx->now_ns;
	state->has_unlisted_work = is_empty && is_busy;
	state->is_unused =
		may_be_unused && is_empty && !is_busy &&
		(!state->unlisted_ns ||
	         ctx->now_ns >= state->unlisted_ns + LONGEST_AWAY_NS) &&
		(state->is_unused ||
	         ctx->now_ns >= state->attached_ns + LISTS_NS) &&
		!scan_finds_holder(ctx->scan, ctx->dev, reading->node,
	                           ctx->now_ns);
}

/*
 * With ECC, the driver wipes the memory of a card that no program was using.
 * That looks like work just after an attach, so it is shown as 0 with a doubt.
 */
static void
discount_start(struct state *state, const struct context *ctx,
               struct reading *reading)
{
	struct nvml_call call = { "EccMode", .form = NVML_ANSWER_MORE };
	unsigned has_ecc = true;

	if (ctx->now_ns >= state->attached_ns + STARTING_NS ||
	    !(reading->value[VALUE_BUSY] > 0) ||
	    nvml_get(&state->nvml, call, &has_ecc, sizeof(has_ecc)) ==
	            NVML_NOT_SUPPORTED ||
	    !has_ecc || !list_processes(state, ctx, true))
		return;
	reading_clear(reading);
	add_engine(reading, "gpu", 0);
	reading->doubt = &start_doubt;
	reading->asks_follow_up = true;
}

static void
explain(struct state *state, struct reading *reading, int error)
{
	PRINT(reading->note, "NVML gives no load: %s (error %d)",
	      nvml_describe(&state->nvml, error), error);
	if (error == NVML_MISMATCH)
		APPEND(reading->note, "; the driver was upgraded, so reboot");
	if (error == NVML_NOT_SUPPORTED)
		APPEND(reading->note, "; it has none for %s",
		       state->has_mig ? "a card that is split by MIG"
		                      : "this card");
}

/* Some errors last until the library starts again, as after system sleep. */
static bool
is_restart_due(struct state *state, int error_before, uint64_t now_ns)
{
	int error = state->load_error;

	if (!error)
		state->restart = (struct retry){ 0 };
	return error && error_before && error != NVML_NOT_SUPPORTED &&
	       error != NVML_NO_PERMISSION &&
	       retry_due(&state->restart, now_ns, LONGEST_PAUSE_NS);
}

static bool
read_load(struct state *state, const struct context *ctx,
          struct reading *reading)
{
	bool was_unused = state->is_unused;
	int error = 0, error_before = state->load_error;

	if (was_unused && !ctx->can_suspend &&
	    state->values.wants == ctx->request->wants &&
	    ctx->now_ns - state->read_ns < state->away_ns) {
		memcpy(reading->value, state->values.last,
		       sizeof(reading->value));
		if (state->load_error)
			explain(state, reading, state->load_error);
		else
			add_engine(reading, "gpu", 0);
		reading->doubt = &unused_doubt;
		return true;
	}
	if (would_wake_a_gpu(ctx)) {
		detach(state);
		PRINT(reading->note, "NVML would wake another NVIDIA GPU");
		return true;
	}
	if (!state->nvml.handle)
		error = attach(state, ctx, reading);
	if (!error)
		error = state->load_error = read_shaders(state, ctx, reading);
	if (error)
		explain(state, reading, error);
	if (error == NVML_GPU_LOST || error == NVML_UNINITIALIZED) {
		nvml_detach(&state->nvml);
		state->error = error;
	}
	if (!state->nvml.handle)
		return false;
	state->retry = (struct retry){ 0 };
	discount_start(state, ctx, reading);
	if (reading->engine_count)
		read_codecs(state, reading);
	nvml_values_read(&state->values, &state->nvml, ctx->request->wants,
	                 reading->value, ctx->now_ns);
	if (!state->listed_ns || ctx->now_ns - state->listed_ns >= LISTS_NS)
		read_users(state, ctx, reading);
	if (needs_processes(ctx, reading))
		report_processes(&state->list, reading);
	if (is_restart_due(state, error_before, ctx->now_ns) ||
	    state->is_unused)
		detach(state);
	if (state->is_unused && was_unused)
		reading->doubt = &unused_doubt;
	return true;
}

static void
finish(struct state *state)
{
	nvml_detach(&state->nvml);
	free(state->nvml.items);
	free(state->list.each);
}

const struct source nvidia_nvml = {
	.name = "nvml",
	.about = "NVIDIA's library, with all users' work",
	.flags = IS_MOMENTARY | LISTS_PROCESSES,
	.touches = always_touches,
	.size = sizeof(struct state),
	.init = init,
	.add_hints = add_hints,
	.read = read_load,
	.release = detach,
	.finish = finish,
};

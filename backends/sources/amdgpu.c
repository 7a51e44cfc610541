/* amdgpu's own figure: as a source, and to hold fdinfo's against. */
#include <sys/sysmacros.h>

#include "backends/fs.h"
#include "source.h"

#define PERCENT "gpu_busy_percent"
#define STEP 20 /* points; more is no noise */
#define KFD "/sys/class/kfd/kfd"

struct state {
	int fd;
	double percent;
	bool is_trusted;     /* some APUs always say 100 */
	char rocm_files[32]; /* of the processes that use this device */
	bool has_rocm;
};

static const struct doubt momentary_doubt = {
	"the firmware's figure describes one moment",
	"use fdinfo, if this kernel has it",
};

static double
read_percent(struct state *state, const struct device *dev)
{
	double percent = fs_number(&state->fd, dev->dir, PERCENT);

	return percent >= 0 && percent <= 100 ? percent : UNKNOWN;
}

/* The figure is the shader core's, whether it draws or computes. */
static bool
read_load(void *state, const struct probe *probe, struct reading *reading)
{
	double percent = read_percent(state, probe->dev);

	if (isnan(percent))
		return false;
	reading_add_engine(reading,
	                   (struct engine){ "shader", .busy = percent });
	reading->doubt = &momentary_doubt;
	return true;
}

static bool
init(void *opaque, const struct probe *probe, struct verdict *verdict)
{
	struct state *state = opaque;
	struct paths nodes;
	char key[48], text[4096], path[PATH_SIZE];

	(void)verdict;
	/* An APU is told from a card by its hwmon. */
	state->is_trusted =
		probe->dev->is.kind == KIND_DGPU &&
		fs_find(path, probe->dev->dir, "hwmon/hwmon*", NULL);
	nodes = fs_list(KFD "/topology/nodes", "*");
	PRINT(key, "drm_render_minor %u\n", minor(probe->dev->numbers[1]));
	for (size_t i = 0; i < nodes.count; i++)
		if (fs_read(NULL, nodes.path[i], "properties", text,
		            sizeof(text)) > 0 &&
		    strstr(text, key))
			PRINT(state->rocm_files, "*/vram_%.0f",
			      fs_number(NULL, nodes.path[i], "gpu_id"));
	if (!nodes.count)
		COPY_STRING(state->rocm_files, "*");
	free(nodes.path);
	return true;
}

static double
read_bytes(const char *path)
{
	char dir[PATH_SIZE];

	copy_string(dir, (size_t)(last_part(path) - path), path);
	return fs_number(NULL, dir, last_part(path));
}

static bool
holds_memory(const char *path)
{
	return read_bytes(path) != 0;
}

/* fdinfo misses ROCm's work, and a ROCm process keeps the device awake. */
static void
hint(void *opaque, const struct probe *probe, struct hints *hints)
{
	const struct reading *count = probe->count;
	struct state *state = opaque;
	char path[PATH_SIZE];

	state->has_rocm =
		probe->is_awake && state->rocm_files[0] &&
		fs_find(path, KFD "/proc", state->rocm_files, holds_memory);
	hints->keeper = state->has_rocm ? BY_WORK : NO_KEEPER;
	hints->is_needless = !state->has_rocm && !count->partial &&
	                     count->has_counters && !probe->uses.closes;
	if (hints->is_needless)
		state->percent = UNKNOWN;
}

static void
list_rocm(const struct state *state, const struct probe *probe,
          struct reading *reading)
{
	struct paths found = fs_list(KFD "/proc", state->rocm_files);

	for (size_t i = 0; i < found.count; i++) {
		const char *path = found.path[i];
		double bytes =
			strstr(path, "/vram_") ? read_bytes(path) : UNKNOWN;
		struct process *process;

		if (bytes == 0)
			continue;
		process = processes_add(
			&reading->processes,
			(pid_t)strtol(path + strlen(KFD "/proc/"), NULL, 10));
		process->memory[MEMORY_RESIDENT] = bytes;
		clients_name(probe->clients, process);
	}
	free(found.path);
}

/*
 * One read describes a moment, so it takes two to outvote fdinfo. With no
 * visible work there is no vote, and a start or an end is followed at once.
 */
static bool
read_whole(void *opaque, const struct probe *probe, struct reading *reading)
{
	struct state *state = opaque;
	struct whole *whole = &reading->whole;
	double before = probe->since_ns ? state->percent : UNKNOWN;
	double now = state->percent = read_percent(state, probe->dev);

	if (state->has_rocm && probe->request->wants & WANT_PROCESSES)
		list_rocm(state, probe, reading);
	state->is_trusted |= now < 100;
	if (isnan(now) || (!state->is_trusted && probe->count->has_counters &&
	                   !state->has_rocm))
		return false;
	whole->moment = now;
	whole->wary_guess = at_most(before, now);
	whole->bold_guess = whole->guess =
		fabs(now - before) < STEP ? whole->wary_guess : now;
	reading_add_engine(
		reading,
		(struct engine){ "shader",
	                         state->has_rocm ? VALUE_COMPUTE : VALUE_BUSY,
	                         .busy = UNKNOWN });
	return true;
}

static void
finish(void *state)
{
	fs_close(&((struct state *)state)->fd);
}

const struct source percent_source = {
	.name = "sysfs",
	.about = "the firmware's momentary figure, which leaves out video",
	.file = PERCENT,
	.flags = IS_MOMENTARY | READ_TOUCHES,
	.size = sizeof(struct state),
	.read = read_load,
	.finish = finish,
};

const struct source moments_source = {
	.name = "sysfs",
	.about =
		"the firmware's momentary figure, for an estimate of what fdinfo misses",
	.file = PERCENT,
	.flags = IS_MOMENTARY | READ_TOUCHES,
	.size = sizeof(struct state),
	.init = init,
	.hint = hint,
	.read = read_whole,
	.finish = finish,
};

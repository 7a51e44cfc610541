/* amdgpu's own figure: as a source, and as a floor under that of fdinfo. */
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
	bool rocm_in_use;
	uint64_t rocm_ns;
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
init(void *opaque, const struct probe *probe)
{
	struct state *state = opaque;
	struct paths nodes;
	char key[48], text[4096], path[PATH_SIZE];

	if (fs_check(probe->dev->dir, PERCENT) < 0)
		return false;
	state->percent = UNKNOWN;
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
static bool
rocm_is_in_use(void *opaque, const struct probe *probe)
{
	struct state *state = opaque;
	char path[PATH_SIZE];

	if (state->rocm_files[0] && state->rocm_ns != probe->now_ns)
		state->rocm_in_use = fs_find(path, KFD "/proc",
		                             state->rocm_files, holds_memory);
	state->rocm_ns = probe->now_ns;
	return state->rocm_in_use;
}

static bool
is_needed(void *state, const struct probe *probe, const struct reading *load)
{
	return load->partial || load->has_missed || !load->has_counters ||
	       rocm_is_in_use(state, probe);
}

/*
 * One read describes a moment, so it takes two to outvote fdinfo. With no
 * visible work there is no vote, and a start or an end is followed at once.
 */
static struct whole
read_whole(void *opaque, const struct probe *probe, const struct reading *load,
           bool has_slept)
{
	struct state *state = opaque;
	double before = has_slept ? UNKNOWN : state->percent;
	double now = state->percent = read_percent(state, probe->dev);

	state->is_trusted |= now < 100;
	if (isnan(now) || (!state->is_trusted && load->has_counters &&
	                   !rocm_is_in_use(state, probe)))
		return NO_WHOLE;
	return (struct whole){ .engine = "shader",
		               .ceiling = known_max(before, now),
		               .estimate =
		                       load->value[VALUE_BUSY] > 0 ||
		                                       fabs(now - before) < STEP
		                               ? at_most(now, before)
		                               : now,
		               .now = now,
		               .is_of_shaders = true };
}

/* The process whose file under KFD's folder that is, added if need be. */
static struct process *
rocm_process(const struct probe *probe, struct reading *reading,
             const char *path)
{
	pid_t pid = (pid_t)strtol(path + strlen(KFD "/proc/"), NULL, 10);
	struct process *process = reading_find_process(reading, pid);

	if (process)
		return process;
	process = reading_add_process(reading, pid);
	scan_name(probe->scan, process);
	if (strstr(path, "/vram_"))
		process->memory[MEMORY_RESIDENT] = read_bytes(path);
	return process;
}

/* Work that fdinfo has missed is ROCm's, which says who but not how much. */
static void
credit_rocm(void *opaque, const struct probe *probe, struct reading *reading,
            bool is_replaced)
{
	struct state *state = opaque;
	struct process *process = NULL;
	struct paths found;
	size_t count = 0;

	if (!is_replaced || !rocm_is_in_use(state, probe))
		return;
	reading->engines[reading->engine_count - 1].class = VALUE_COMPUTE;
	if (probe->request->wants & WANT_PROCESSES) {
		found = fs_list(KFD "/proc", state->rocm_files);
		for (size_t i = 0; i < found.count; i++) {
			if (!holds_memory(found.path[i]))
				continue;
			process = rocm_process(probe, reading, found.path[i]);
			process->busy =
				process->busy > 0 ? process->busy : UNKNOWN;
			count++;
		}
		free(found.path);
	}
	if (count == 1)
		process->busy = reading->value[VALUE_BUSY];
	reading_sum_up(reading);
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
	.flags = NO_BASELINE,
	.size = sizeof(struct state),
	.touches = always_touches,
	.read = read_load,
	.finish = finish,
};

const struct floor percent_floor = {
	.about =
		"the firmware's momentary figure, for an estimate of what fdinfo misses",
	.size = sizeof(struct state),
	.init = init,
	.amend = credit_rocm,
	.is_needed = is_needed,
	.is_held_awake = rocm_is_in_use,
	.read = read_whole,
	.finish = finish,
};

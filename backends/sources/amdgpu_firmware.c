/*
 * The load that amdgpu's firmware reports, for the shaders and for the video
 * engines. It is the device-wide source beside fdinfo; amdgpu_gap.c decides
 * when it shows work that fdinfo has missed. With no fdinfo it is used alone.
 */
#include <sys/sysmacros.h>

#include "backends/sensors/parsers.h"
#include "backends/source.h"
#include "backends/system/fs.h"
#include "amdgpu_gap.h"

#define SHADER_FILE "gpu_busy_percent"
#define VIDEO_FILE "vcn_busy_percent"
#define METRICS_FILE "gpu_metrics"
#define KFD "/sys/class/kfd/kfd"
#define READS 10 /* in an interval, while there is cause to measure */
#define SHORTEST_SLOT_NS (20 * MS)
#define NEARLY_FULL 95 /* percent */

enum part { SHADERS, VIDEO, PART_COUNT };

struct state {
	bool has_video_file, has_metrics;
	bool has_old_metrics; /* before version 3; VIDEO_FILE is then better */
	bool is_trusted;      /* SHADER_FILE works; some APUs always say 100 */
	char rocm_files[32];  /* pattern of KFD's files for this device */
	bool has_rocm;
	struct track {
		double sum, reads; /* since the last tick */
		struct gap gap;
	} tracks[PART_COUNT];
};

static const struct doubt momentary_doubt = {
	"the firmware's figure describes one moment",
	"use fdinfo, if this kernel has it",
};

static const struct doubt stuck_doubt = {
	"an idle ROCm program holds the firmware's figure at 100, so this is only the visible work",
	"there is none while that program is loaded",
};

static double
read_percent(const struct device *dev, const char *name)
{
	double percent = fs_number(dev->dir, name);

	return percent >= 0 && percent <= 100 ? percent : UNKNOWN;
}

/* The figure is the shader core's, whether it draws or computes. */
static bool
read_alone(struct state *state, const struct context *ctx,
           struct reading *reading)
{
	double percent = read_percent(ctx->dev, SHADER_FILE);

	(void)state;
	if (isnan(percent))
		return false;
	reading_add_engine(reading,
	                   (struct engine){ "shader", .busy = percent });
	reading->doubt = &momentary_doubt;
	return true;
}

static void
find_rocm_files(struct state *state, const struct device *dev)
{
	struct paths nodes = fs_list(KFD "/topology/nodes", "*");
	char key[48], text[4096];

	PRINT(key, "drm_render_minor %u\n", minor(dev->numbers[1]));
	for (size_t i = 0; i < nodes.count; i++)
		if (fs_read(nodes.path[i], "properties", text, sizeof(text)) >
		            0 &&
		    strstr(text, key))
			PRINT(state->rocm_files, "*/vram_%.0f",
			      fs_number(nodes.path[i], "gpu_id"));
	if (!nodes.count)
		COPY_STRING(state->rocm_files, "*");
	free(nodes.path);
}

static bool
init(struct state *state, const struct context *ctx, struct verdict *verdict)
{
	const struct device *dev = ctx->dev;
	double model = fs_number(dev->dir, "device");
	/* On a Steam Deck, the figure for video holds something else. */
	bool has_video = model != 0x163f && model != 0x1435;
	char path[PATH_SIZE];

	(void)verdict;
	/* Without a hwmon, an APU would pass for a card. */
	state->is_trusted = dev->is.kind == KIND_DGPU &&
	                    fs_find(path, dev->dir, "hwmon/hwmon*", NULL);
	state->has_video_file =
		has_video && fs_check(dev->dir, VIDEO_FILE) == 0;
	state->has_metrics = has_video && fs_check(dev->dir, METRICS_FILE) == 0;
	find_rocm_files(state, dev);
	return true;
}

/* The path is that of a process's vram_N under KFD, or else of its folder. */
static bool
holds_memory(const char *path)
{
	return fs_number(KFD, path + strlen(KFD "/")) != 0;
}

/* fdinfo misses ROCm's work, and a ROCm process keeps the device awake. */
static void
add_hints(struct state *state, const struct context *ctx, struct hints *hints)
{
	char path[PATH_SIZE];

	state->has_rocm =
		ctx->is_awake && state->rocm_files[0] &&
		fs_find(path, KFD "/proc", state->rocm_files, holds_memory);
	if (state->has_rocm)
		hints->keeper = BY_WORK;
}

static void
list_rocm(const struct state *state, const struct context *ctx,
          struct reading *reading)
{
	struct paths found = fs_list(KFD "/proc", state->rocm_files);

	for (size_t i = 0; i < found.count; i++) {
		const char *path = found.path[i];
		double bytes = fs_number(KFD, path + strlen(KFD "/"));
		struct process *process;

		if (bytes == 0)
			continue;
		process = processes_add(
			&reading->processes,
			(pid_t)strtol(path + strlen(KFD "/proc/"), NULL, 10));
		process->memory[MEMORY_RESIDENT] = bytes;
		process_name(process->name, ctx->request, process->pid);
	}
	/* ROCm gives no load per process, so a lone process gets it all. */
	if (reading->processes.count == 1)
		reading->processes.each->busy = 100;
	free(found.path);
}

static double
read_metrics(struct state *state, const struct device *dev)
{
	char bytes[1024];
	struct contents file = { .bytes = bytes };
	double percent;

	if (!state->has_metrics ||
	    (file.length = fs_read_bytes(NULL, dev->dir, METRICS_FILE, bytes,
	                                 sizeof(bytes))) < 4)
		return UNKNOWN;
	percent = metrics_video_load(&file);
	state->has_old_metrics = bytes[2] != 3;
	state->has_metrics = !isinf(percent);
	return state->has_metrics ? percent : UNKNOWN;
}

/* Each read asks the firmware, so the worse file is read only as a fallback. */
static double
read_video(struct state *state, const struct device *dev)
{
	bool starts_with_file = state->has_old_metrics;
	double percent = starts_with_file ? UNKNOWN : read_metrics(state, dev);
	double of_file = UNKNOWN;

	if (state->has_video_file && (state->has_old_metrics || isnan(percent)))
		of_file = read_percent(dev, VIDEO_FILE);
	if (!isnan(of_file))
		return of_file;
	return starts_with_file ? read_metrics(state, dev) : percent;
}

static void
add_read(struct track *track, double percent)
{
	track->sum = known_sum(track->sum, percent);
	track->reads += !isnan(percent);
}

/*
 * One extra read falls in each tenth of the interval but the tick's own. Its
 * place there moves by the golden ratio, so it is in step with no frame rate.
 */
static uint64_t
next_between(const struct context *ctx)
{
	uint64_t slot_ns = (uint64_t)known_max(
		SHORTEST_SLOT_NS, (double)ctx->request->interval_ns / READS);
	uint64_t slot = ctx->now_ns / slot_ns + 1;

	return slot * slot_ns + slot * 618 % 1000 * slot_ns / 1000;
}

static uint64_t
read_between_ticks(struct state *state, const struct context *ctx)
{
	double percent = read_percent(ctx->dev, SHADER_FILE);

	state->is_trusted |= percent < 100;
	if (state->is_trusted || state->has_rocm || !ctx->primary->has_counters)
		add_read(&state->tracks[SHADERS], percent);
	add_read(&state->tracks[VIDEO], read_video(state, ctx->dev));
	return next_between(ctx);
}

/*
 * On RDNA 3 and 4, an idle ROCm program can hold the figure at 100. Real work
 * would raise the memory clock, unless someone has fixed that.
 */
static bool
is_stuck(const struct state *state, const struct device *dev, double percent)
{
	char text[256];

	if (!state->has_rocm || dev->is.kind != KIND_DGPU ||
	    !(percent >= NEARLY_FULL))
		return false;
	fs_read(dev->dir, "pp_dpm_mclk", text, sizeof(text));
	return levels_at_lowest(text) &&
	       fs_says(dev->dir, "power_dpm_force_performance_level", "auto");
}

/* Compares the firmware's mean since the last tick with what fdinfo shows. */
static bool
read_load(struct state *state, const struct context *ctx,
          struct reading *reading)
{
	const struct reading *primary = ctx->primary;
	const double visible[PART_COUNT] = {
		known_max(primary->value[VALUE_RENDER],
		          primary->value[VALUE_COMPUTE]),
		primary->value[VALUE_VIDEO],
	};
	struct engine engines[PART_COUNT] = {
		{ "shader",
		  .class = state->has_rocm ? VALUE_COMPUTE : VALUE_BUSY },
		{ "vcn", .class = VALUE_VIDEO },
	};

	if (state->has_rocm && ctx->request->wants & WANT_PROCESSES)
		list_rocm(state, ctx, reading);
	/* If fdinfo can have missed nothing, the firmware is not asked. */
	if (state->has_rocm || primary->partial || primary->doubt)
		read_between_ticks(state, ctx);
	for (enum part part = 0; part < PART_COUNT; part++) {
		struct track *track = &state->tracks[part];
		struct gap_sample sample = {
			.measure = track->sum / track->reads,
			.is_mean = track->reads > READS / 2.0,
			.visible = visible[part],
			.now_ns = ctx->now_ns,
			.has_no_client = !primary->engine_count,
		};
		enum finding finding =
			gap_weigh(&track->gap, sample, &engines[part].busy);

		track->sum = track->reads = 0;
		if (part == SHADERS &&
		    is_stuck(state, ctx->dev, sample.measure)) {
			reading->finding = SUSPECTED;
			reading->doubt = &stuck_doubt;
			track->gap.ticks_to_measure = 0;
			continue;
		}
		if (finding == GUESSED) {
			reading_add_engine(reading, engines[part]);
			reading->doubt = NULL;
		}
		/* Idle video engines prove nothing about the shaders. */
		if (part == SHADERS ||
		    (finding > CLEARED && finding > reading->finding))
			reading->finding = finding;
		reading->asks_follow_up |= gap_is_open(&track->gap);
		/* Without fdinfo counters, the firmware is all there is. */
		if (track->gap.ticks_to_measure ||
		    (!primary->has_counters &&
		     sample.measure > ctx->dev->driver->noise))
			reading->between_ns = next_between(ctx);
	}
	return true;
}

const struct source amdgpu_firmware_alone = {
	.name = "sysfs",
	.about = "the firmware's momentary figure, which leaves out video",
	.file = SHADER_FILE,
	.flags = IS_MOMENTARY,
	.touches = always_touches,
	.read = read_alone,
};

const struct source amdgpu_firmware = {
	.name = "sysfs",
	.about =
		"the firmware's figures, for an estimate of what fdinfo misses",
	.file = SHADER_FILE,
	.flags = IS_MOMENTARY,
	.touches = always_touches,
	.size = sizeof(struct state),
	.init = init,
	.add_hints = add_hints,
	.read = read_load,
	.read_between_ticks = read_between_ticks,
};

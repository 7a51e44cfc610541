/*
 * Intel's idle residency, as a floor. The share of the time that a GT (a group
 * of engines) was awake bounds its load. But any animation keeps a GT awake,
 * so the estimate weighs that share by the clock that was asked of it.
 */
#include "backends/fs.h"
#include "source.h"

#define MAX_GTS 4
#define LIMITS_NS (30 * SECOND) /* power managers change the lowest clock */
#define LONGEST_GAP_MS 5400000  /* the register wraps */
#define BOTTOM 0.1              /* of the range of clocks */

/* clang-format off */
/* The first row whose folders exist is used. */
static const struct layout {
	const char *folders, *residency, *enable, *clock, *lowest, *highest;
} layouts[] = {
	{ "tile*/gt*",        "gtidle/idle_residency_ms", NULL,               "freq0/cur_freq",   "freq0/min_freq",   "freq0/rp0_freq" },
	{ "drm/card*/gt/gt*", "rc6_residency_ms",         "rc6_enable",       "rps_cur_freq_mhz", "rps_min_freq_mhz", "rps_RP0_freq_mhz" },
	{ "drm/card*",        "power/rc6_residency_ms",   "power/rc6_enable", "gt_cur_freq_mhz",  "gt_min_freq_mhz",  "gt_RP0_freq_mhz" },
};
/* clang-format on */

struct gt {
	char dir[PATH_SIZE];
	int residency_fd, clock_fd;
	double residency_ms, awake, clock, lowest, highest;
	uint64_t read_ns, limits_ns;
};

struct state {
	const struct layout *layout;
	size_t count;
	struct gt gts[MAX_GTS];
	char card[PATH_SIZE]; /* where i915 has its actual clock, or "" */
	int actual_fd;
	uint64_t
		woken_ns; /* the wake-up in which the residency was last read */
};

static bool
init(void *opaque, const struct probe *probe)
{
	struct state *state = opaque;

	for (size_t i = 0; i < LENGTH(layouts) && !state->count; i++) {
		const struct layout *layout = state->layout = &layouts[i];
		struct paths found = fs_list(probe->dev->dir, layout->folders);

		for (size_t j = 0; j < found.count && state->count < MAX_GTS;
		     j++)
			if (fs_check(found.path[j], layout->residency) == 0 &&
			    (!layout->enable || fs_number(NULL, found.path[j],
			                                  layout->enable) != 0))
				copy_string(state->gts[state->count++].dir,
				            PATH_SIZE, found.path[j]);
		free(found.path);
	}
	if (state->count && fs_find(state->card, probe->dev->dir,
	                            "drm/card*/gt_act_freq_mhz", NULL))
		*strrchr(state->card, '/') = '\0';
	return state->count;
}

/* i915 gives an actual clock only while the device is in use anyway. */
static double
peek(void *opaque)
{
	struct state *state = opaque;

	return state->card[0] ? fs_number(&state->actual_fd, state->card,
	                                  "gt_act_freq_mhz")
	                      : UNKNOWN;
}

static double
awake_percent(struct gt *gt, const struct layout *layout)
{
	double residency_ms =
		fs_number(&gt->residency_fd, gt->dir, layout->residency);
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	double gap_ms = (double)(now_ns - gt->read_ns) / MS;
	double asleep = (residency_ms - gt->residency_ms) / gap_ms;
	/* Two readers at once can make xe's total jump. */
	bool is_valid = gt->read_ns && gap_ms < LONGEST_GAP_MS && asleep >= 0 &&
	                asleep < 1.25;

	gt->residency_ms = residency_ms;
	gt->read_ns = now_ns;
	return is_valid ? 100 * (1 - at_most(1, asleep)) : UNKNOWN;
}

static double
read_awake(void *opaque, const struct probe *probe, bool has_slept)
{
	struct state *state = opaque;
	double sum = 0;

	for (struct gt *gt = state->gts; gt < state->gts + state->count; gt++) {
		if (state->woken_ns != probe->now_ns) {
			gt->read_ns = has_slept ? 0 : gt->read_ns;
			gt->clock = gt->read_ns ? gt->clock : UNKNOWN;
			gt->awake = awake_percent(gt, state->layout);
		}
		sum += gt->awake;
	}
	state->woken_ns = probe->now_ns;
	return sum;
}

/* A clock as a share of the highest; 0 at the bottom, if fdinfo can count. */
static double
weight(const struct gt *gt, double clock, bool has_counters)
{
	if (has_counters &&
	    (clock <= gt->lowest + BOTTOM * (gt->highest - gt->lowest)))
		return 0;
	return at_most(1, clock / gt->highest);
}

static struct whole
read_whole(void *opaque, const struct probe *probe, const struct reading *load,
           bool has_slept)
{
	struct state *state = opaque;
	const struct layout *layout = state->layout;
	struct whole whole = NO_WHOLE;
	bool has_all = true, has_visible_work = load->value[VALUE_BUSY] > 0;

	read_awake(state, probe, has_slept);
	for (struct gt *gt = state->gts; gt < state->gts + state->count; gt++) {
		double before = gt->clock, awake = gt->awake, clock;

		has_all &= !isnan(awake);
		whole.ceiling = known_max(whole.ceiling, awake);
		gt->clock = UNKNOWN;
		/* It slept, and asking xe for its clock would wake it. */
		if (awake < 1) {
			whole.estimate = known_max(whole.estimate, 0);
			continue;
		}
		if (!gt->limits_ns ||
		    probe->now_ns - gt->limits_ns >= LIMITS_NS) {
			gt->lowest = fs_number(NULL, gt->dir, layout->lowest);
			gt->highest = fs_number(NULL, gt->dir, layout->highest);
			gt->limits_ns = probe->now_ns;
		}
		gt->clock = fs_number(&gt->clock_fd, gt->dir, layout->clock);
		/* Visible work may have raised the clock for a moment. */
		clock = has_visible_work ? at_most(before, gt->clock)
		                         : known_max(before, gt->clock);
		whole.estimate = known_max(
			whole.estimate,
			awake * weight(gt, clock, load->has_counters));
		if (isnan(awake))
			whole.now = known_max(
				whole.now, 100 * weight(gt, gt->clock, true));
	}
	if (!has_all && load->value[VALUE_BUSY] == 0)
		whole.estimate = whole.now;
	whole.engine = "device";
	whole.is_bound = has_all;
	whole.ceiling = has_all ? whole.ceiling : UNKNOWN;
	return whole;
}

static void
finish(void *opaque)
{
	struct state *state = opaque;

	for (size_t i = 0; i < state->count; i++) {
		fs_close(&state->gts[i].residency_fd);
		fs_close(&state->gts[i].clock_fd);
	}
	fs_close(&state->actual_fd);
}

const struct floor residency_floor = {
	.about = "time awake and clock, for an estimate of what fdinfo misses",
	.size = sizeof(struct state),
	.init = init,
	.peek = peek,
	.read = read_whole,
	.awake = read_awake,
	.finish = finish,
};

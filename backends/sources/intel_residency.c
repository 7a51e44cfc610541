/*
 * The device-wide source of i915 and xe. It reads the time that each GT (a
 * group of engines) has spent asleep, which the kernel calls its residency.
 *
 * The share of the time awake is a ceiling for the load, and on real machines
 * the load is about the square of that share. But any animation keeps a GT
 * awake at its resting clock, so there is a guess only while the clock is
 * raised.
 */
#include "backends/system/fs.h"
#include "intel_residency.h"

#define MAX_DEPTHS 3            /* sleep states, each with its own counter */
#define LIMITS_NS (30 * SECOND) /* power managers change the lowest clock */
#define LONGEST_GAP_MS 5400000  /* the register may wrap after this */
/* Clock thresholds, as shares of the way from resting to highest. */
#define RAISED 0.05 /* an idle Arc B580 is this far up, and always awake */
#define HIGH 0.25

/* clang-format off */
/* The first row whose folders exist is used. */
static const struct layout {
	const char *folders, *asleep, *enable, *requested, *lowest, *efficient, *highest;
} layouts[] = {
	{ "tile*/gt*",        "gtidle/idle_residency_ms", NULL,               "freq0/cur_freq",   "freq0/min_freq",   "freq0/rpe_freq",   "freq0/rp0_freq" },
	{ "drm/card*/gt/gt*", "rc6*_residency_ms",        "rc6_enable",       "rps_cur_freq_mhz", "rps_min_freq_mhz", "rps_RP1_freq_mhz", "rps_RP0_freq_mhz" },
	{ "drm/card*",        "power/rc6*_residency_ms",  "power/rc6_enable", "gt_cur_freq_mhz",  "gt_min_freq_mhz",  "gt_RP1_freq_mhz",  "gt_RP0_freq_mhz" },
};
/* clang-format on */

struct gt {
	char dir[PATH_SIZE];
	unsigned number;                    /* as the PMU has it */
	char depths[MAX_DEPTHS][NAME_SIZE]; /* the files; "" past the last */
	double asleep_ms, stuck_ms;         /* total; its value when stuck */
	double requested, resting, highest; /* MHz */
	double awake; /* in percent of the last span, or UNKNOWN */
	uint64_t read_ns, limits_ns;
};

struct state {
	const struct layout *layout;
	size_t count;
	struct gt gts[MAX_GTS];
	char card[PATH_SIZE]; /* where i915 has its actual clock, or "" */
	double guess;         /* at the last read, or UNKNOWN */
	bool is_clock_high;   /* of that guess's GT, at the last two reads */
};

static void
add_gt(struct state *state, const char *dir)
{
	const struct layout *layout = state->layout;
	struct paths found = fs_list(dir, layout->asleep);
	struct gt *gt = &state->gts[state->count];

	if (found.count &&
	    (!layout->enable || fs_number(dir, layout->enable) != 0)) {
		COPY_STRING(gt->dir, dir);
		gt->number = (unsigned)(dir[strlen(dir) - 1] - '0') % MAX_GTS;
		for (size_t i = 0; i < found.count && i < MAX_DEPTHS; i++)
			COPY_STRING(gt->depths[i],
			            found.path[i] + strlen(dir) + 1);
		state->count++;
	}
	free(found.path);
}

static bool
init(struct state *state, const struct context *ctx, struct verdict *verdict)
{
	(void)verdict;
	for (size_t i = 0; i < LENGTH(layouts) && !state->count; i++) {
		struct paths found = fs_list(ctx->dev->dir, layouts[i].folders);

		state->layout = &layouts[i];
		for (size_t j = 0; j < found.count && state->count < MAX_GTS;
		     j++)
			add_gt(state, found.path[j]);
		free(found.path);
	}
	if (state->count && fs_find(state->card, ctx->dev->dir,
	                            "drm/card*/gt_act_freq_mhz", NULL))
		*strrchr(state->card, '/') = '\0';
	return state->count;
}

/* The clock that the GT runs at just now, which is 0 while it sleeps. */
static double
read_actual(const struct state *state, const struct gt *gt)
{
	return state->card[0] ? fs_number(state->card, "gt_act_freq_mhz")
	                      : fs_number(gt->dir, "freq0/act_freq");
}

/* i915 reads the actual clock only if the GPU is in use, so it is no touch. */
static void
add_hints(struct state *state, const struct context *ctx, struct hints *hints)
{
	if (state->card[0] && ctx->is_awake && ctx->can_suspend)
		hints->activity = read_actual(state, state->gts);
}

/* The GT's percentage of time awake since the last read; or UNKNOWN. */
static double
read_awake(const struct state *state, struct gt *gt, const struct context *ctx)
{
	double before_ms = gt->asleep_ms, gap_ms, asleep;
	uint64_t before_ns = gt->read_ns;

	gt->asleep_ms = 0;
	for (size_t i = 0; i < MAX_DEPTHS && gt->depths[i][0]; i++)
		gt->asleep_ms += fs_number(gt->dir, gt->depths[i]);
	gt->read_ns = clock_ns(CLOCK_MONOTONIC);
	gap_ms = (double)(gt->read_ns - before_ns) / MS;
	asleep = (gt->asleep_ms - before_ms) / gap_ms;
	/* Two readers at once can make xe's total jump. */
	if (!ctx->device_wide->has_baseline || !before_ns ||
	    gap_ms > LONGEST_GAP_MS || !(asleep >= 0 && asleep < 1.25) ||
	    gt->asleep_ms == gt->stuck_ms)
		return UNKNOWN;
	/* On some machines the total stands still though the GT sleeps. */
	if (asleep == 0 && state->card[0] && read_actual(state, gt) == 0) {
		gt->stuck_ms = gt->asleep_ms;
		return UNKNOWN;
	}
	return 100 * (1 - at_most(1, asleep));
}

static void
read_limits(const struct layout *layout, struct gt *gt, uint64_t now_ns)
{
	if (gt->limits_ns && now_ns - gt->limits_ns < LIMITS_NS)
		return;
	gt->limits_ns = now_ns;
	gt->resting = known_max(fs_number(gt->dir, layout->lowest),
	                        fs_number(gt->dir, layout->efficient));
	gt->highest = fs_number(gt->dir, layout->highest);
}

static bool
is_above(const struct gt *gt, double clock, double share)
{
	return clock > gt->resting + share * (gt->highest - gt->resting);
}

static void
add_guess(struct state *state, const struct gt *gt, double awake,
          double requested_before)
{
	double guess = awake * awake / 100;

	/* A guess needs a raised clock, unless it is pinned at the top. */
	if (isnan(guess) || guess <= state->guess ||
	    !(is_above(gt, known_max(requested_before, gt->requested),
	               RAISED) ||
	      gt->resting >= gt->highest))
		return;
	state->guess = guess;
	/* The visible work may have raised the clock for a moment. */
	state->is_clock_high =
		is_above(gt, at_most(requested_before, gt->requested), HIGH);
}

/*
 * Whether the GT is working now, which makes another read worth while: the work
 * may be heavier than the interval showed, and keeps the device awake anyway.
 * Another gpubar's read wakes a GT too, so being awake counts only with a
 * raised clock or with work in fdinfo.
 */
static bool
is_at_work(const struct state *state, struct gt *gt, const struct context *ctx)
{
	double actual = read_actual(state, gt);

	return is_above(gt, actual, RAISED) ||
	       (actual > 0 && ctx->primary->value[VALUE_BUSY] != 0);
}

/* Sets the ceiling to the longest time awake of any GT, and makes the guess. */
static void
read_ceiling(struct state *state, const struct context *ctx,
             struct reading *reading)
{
	state->guess = UNKNOWN;
	state->is_clock_high = false;
	reading->ceiling = 0;
	for (struct gt *gt = state->gts; gt < state->gts + state->count; gt++) {
		double before = reading->has_baseline ? gt->requested : UNKNOWN;
		double awake = read_awake(state, gt, ctx);

		gt->awake = awake;
		if (isnan(awake) || awake > reading->ceiling)
			reading->ceiling = awake;
		gt->requested = UNKNOWN;
		/* Asking xe for the clock would wake a GT that has slept. */
		if (awake < IDLE_PERCENT)
			continue;
		read_limits(state->layout, gt, ctx->now_ns);
		if (ctx->can_suspend && (!reading->has_baseline || awake > 0))
			reading->asks_follow_up |= is_at_work(state, gt, ctx);
		gt->requested = fs_number(gt->dir, state->layout->requested);
		add_guess(state, gt, awake, before);
	}
}

unsigned
intel_gts_awake(const struct state *state, double percent)
{
	unsigned gts = (1U << MAX_GTS) - 1;

	for (size_t i = 0; i < state->count; i++)
		if (state->gts[i].awake < percent)
			gts &= ~(1U << state->gts[i].number);
	return gts;
}

/*
 * Checks the primary reading against the guess. The guess is rough, so if
 * fdinfo shows any work, it takes a high clock and a wide margin to overrule
 * it. The numbers are points of load.
 */
static enum finding
find(const struct state *state, const struct reading *primary, double ceiling)
{
	double seen = primary->value[VALUE_BUSY], guess = state->guess;
	bool misses_most = guess >= 20 && guess > 4 * seen;

	if (seen == 0 ? guess >= IDLE_PERCENT
	              : state->is_clock_high &&
	                        (misses_most ||
	                         (primary->doubt && guess >= seen + 10)))
		return GUESSED;
	if (primary->partial && (misses_most || guess >= seen + 50 ||
	                         (ceiling >= 10 && seen < ceiling / 10)))
		return SUSPECTED;
	return isnan(ceiling) ? UNCHECKED : CLEARED;
}

static bool
read_load(struct state *state, const struct context *ctx,
          struct reading *reading)
{
	struct engine device = { "device", .busy = state->guess };

	reading->finding = find(state, ctx->primary, reading->ceiling);
	/* If fdinfo gives no load, the guess needs no raised clock. */
	if (isnan(ctx->primary->value[VALUE_BUSY]) &&
	    !isnan(reading->ceiling)) {
		device.busy = reading->ceiling * reading->ceiling / 100;
		reading->finding = GUESSED;
	}
	reading_add_engine(reading, device);
	return true;
}

const struct source intel_residency = {
	.name = "sysfs",
	.about = "time awake and clock, for an estimate of what fdinfo misses",
	.touches = always_touches,
	.size = sizeof(struct state),
	.init = init,
	.add_hints = add_hints,
	.read_ceiling = read_ceiling,
	.read = read_load,
};

#include "view.h"

/* Another device takes the line when it leads by so much, or for so long. */
#define LEAD_POINTS 10
#define LEAD_SAMPLES 3

static struct shown *
stand_in(struct view *view)
{
	COPY_STRING(view->no_gpu.is.label, "GPU");
	for (size_t i = 0; i < VALUE_COUNT; i++)
		view->no_gpu.value[i] = UNKNOWN;
	view->stand_in.gpu = &view->no_gpu;
	view->stand_in.level = LEVEL_UNKNOWN;
	return &view->stand_in;
}

/* Takes what is remembered of the device out of `before`, or starts afresh. */
static struct shown *
carry_over(struct shown **before, size_t count, unsigned serial)
{
	struct shown *shown;

	for (size_t i = 0; i < count; i++) {
		if ((shown = before[i]) && shown->serial == serial) {
			before[i] = NULL;
			return shown;
		}
	}
	shown = must(calloc(1, sizeof(*shown)));
	shown->serial = serial;
	memset(shown->history, -1, sizeof(shown->history));
	return shown;
}

/* A value counts as it is printed, rounded; to leave, it must fall clear. */
static bool
reaches(double value, double limit, bool did_before)
{
	return value + 0.5 >= limit - (did_before ? HYSTERESIS : 0);
}

static enum level
classify(struct shown *shown, const struct style *style)
{
	const struct gpu *gpu = shown->gpu;
	enum level level = LEVEL_NORMAL;

	if (!(gpu->value[VALUE_BUSY] >= IDLE_PERCENT))
		level = isnan(gpu->value[VALUE_BUSY]) ? LEVEL_UNKNOWN
		                                      : LEVEL_IDLE;
	for (size_t i = 0; i < LIMIT_COUNT; i++) {
		double value = gpu->value[limited_values[i]];
		enum level *reached = &shown->reached[i];

		if (reaches(value, style->critical[i],
		            *reached >= LEVEL_CRITICAL))
			*reached = LEVEL_CRITICAL;
		else if (reaches(value, style->warning[i],
		                 *reached >= LEVEL_WARNING))
			*reached = LEVEL_WARNING;
		else
			*reached = LEVEL_ASLEEP;
		if (*reached > level)
			level = *reached;
	}
	return gpu->state == STATE_ASLEEP ? LEVEL_ASLEEP : level;
}

/* A known load comes first, then an unknown one, then sleep. */
static double
claim(const struct shown *shown)
{
	if (shown->gpu->state == STATE_ASLEEP)
		return -2 * LEAD_POINTS;
	return known_max(shown->gpu->value[VALUE_BUSY], -LEAD_POINTS);
}

static void
choose_lead(struct view *view)
{
	struct shown *best = NULL, *current = NULL;
	double margin;

	for (size_t i = 0; i < view->count; i++) {
		struct shown *shown = view->devices[i];

		if (!shown->gpu->is.may_lead && !view->style->all)
			continue;
		if (!best || claim(shown) > claim(best))
			best = shown;
		if (shown == view->lead)
			current = shown;
	}
	margin = best && current ? claim(best) - claim(current) : LEAD_POINTS;
	view->samples_behind = margin >= 1 ? view->samples_behind + 1 : 0;
	if (margin >= LEAD_POINTS || view->samples_behind >= LEAD_SAMPLES) {
		view->lead = best ? best : stand_in(view);
		view->samples_behind = 0;
	}
}

void
view_update(struct view *view, const struct snapshot *snapshot,
            uint64_t tick_ns)
{
	struct shown *before[MAX_DEVICES];
	size_t before_count = view->count;

	for (size_t i = 0; i < before_count; i++)
		before[i] = view->devices[i];
	view->snapshot = snapshot;
	view->tick_ns = tick_ns;
	view->count = snapshot->count;
	for (size_t i = 0; i < snapshot->count; i++) {
		const struct gpu *gpu = snapshot->gpus[i];
		struct shown *shown =
			carry_over(before, before_count, gpu->is.serial);

		view->devices[i] = view->segments[i] = shown;
		shown->gpu = gpu;
		shown->level = classify(shown, view->style);
		memmove(shown->history, shown->history + 1,
		        (MAX_WIDTH - 1) * sizeof(*shown->history));
		shown->history[MAX_WIDTH - 1] =
			(int16_t)known_max(gpu->value[VALUE_BUSY] + 0.5, -1);
	}
	choose_lead(view);
	for (size_t i = 0; i < before_count; i++)
		free(before[i]);
	view->segment_count = view->count;
	if (!view->style->all || !view->count) {
		view->segments[0] = view->lead;
		view->segment_count = 1;
	}
}

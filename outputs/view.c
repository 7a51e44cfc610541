#include "view.h"
#include "scale.h"

/* Another device takes the line when it leads by so much, or for so long. */
#define LEAD_POINTS 10
#define LEAD_SAMPLES 3

const struct process *
top_process(const struct gpu *gpu)
{
	double load = gpu->value[VALUE_BUSY], visible = 0;

	if (!gpu->process_count || !(gpu->processes->busy > 0))
		return NULL;
	if (!(gpu->processes->busy < load / 4))
		return gpu->processes;
	/* A small share will do where many share the load, all in sight. */
	for (size_t i = 0; i < gpu->process_count; i++)
		visible = known_sum(visible, gpu->processes[i].busy);
	return !gpu->doubt.why && visible >= load / 2 ? gpu->processes : NULL;
}

double
find_number(const struct gpu *gpu, enum value *value)
{
	if (*value == SHOW_TOP_BUSY) {
		*value = VALUE_BUSY;
		return top_process(gpu) ? gpu->processes->busy : UNKNOWN;
	}
	if (*value == VALUE_FAN && isnan(gpu->value[VALUE_FAN]))
		*value = VALUE_FAN_PERCENT;
	return gpu->value[*value];
}

static struct shown *
stand_in(struct view *view)
{
	COPY_STRING(view->no_gpu.is.label, "GPU");
	for (size_t i = 0; i < VALUE_COUNT; i++)
		view->no_gpu.value[i] = UNKNOWN;
	view->no_gpu.at_most = UNKNOWN;
	view->stand_in.gpu = &view->no_gpu;
	view->stand_in.style = view->style;
	view->stand_in.room = &view->room;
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
	return shown;
}

static void
forget(struct shown *shown)
{
	for (size_t i = 0; shown && i < NUMBER_COUNT; i++)
		free(shown->tracks[i]);
	free(shown);
}

static void
track(struct shown *shown, enum value value)
{
	struct track **kept = &shown->tracks[value];
	double number = find_number(shown->gpu, &value);
	float *history;

	if (!*kept) {
		*kept = must(calloc(1, sizeof(**kept)));
		for (size_t i = 0; i < MAX_WIDTH; i++)
			(*kept)->history[i] = NAN;
	}
	history = (*kept)->history;
	memmove(history, history + 1, (MAX_WIDTH - 1) * sizeof(*history));
	history[MAX_WIDTH - 1] = (float)number;
	(*kept)->level = scale_own_level(shown->style, shown->gpu, value,
	                                 number, (*kept)->level);
}

static enum level
classify(struct shown *shown)
{
	const struct gpu *gpu = shown->gpu;
	enum level level = LEVEL_NORMAL;

	if (!(gpu->value[VALUE_BUSY] >= IDLE_PERCENT))
		level = isnan(gpu->value[VALUE_BUSY]) ? LEVEL_UNKNOWN
		                                      : LEVEL_IDLE;
	for (size_t i = 0; i < VALUE_COUNT; i++) {
		enum level *reached = &shown->reached[i];

		*reached = isnan(gpu->value[i])
		                   ? LEVEL_NORMAL
		                   : scale_level(shown->style->limits[i],
		                                 gpu->value[i], *reached);
		if (*reached > LEVEL_NORMAL && *reached > level)
			level = *reached;
	}
	return gpu->state == STATE_ASLEEP ? LEVEL_ASLEEP : level;
}

/* Work comes first, then idle with a display, idle, unknown, and sleep. */
static double
claim(const struct shown *shown)
{
	if (shown->gpu->state == STATE_ASLEEP)
		return -2 * LEAD_POINTS - 1;
	if (shown->gpu->value[VALUE_BUSY] < IDLE_PERCENT)
		return shown->gpu->has_display ? 0 : -1;
	return known_max(shown->gpu->value[VALUE_BUSY], -LEAD_POINTS - 1);
}

static void
choose_busiest(struct view *view)
{
	struct shown *best = NULL, *current = NULL;
	double margin;

	for (size_t i = 0; i < view->count; i++) {
		struct shown *shown = view->devices[i];

		if (!shown->gpu->is.may_lead && !view->style->all)
			continue;
		if (!best || claim(shown) > claim(best))
			best = shown;
		if (shown == view->busiest)
			current = shown;
	}
	margin = best && current ? claim(best) - claim(current) : LEAD_POINTS;
	view->samples_behind = margin >= 1 ? view->samples_behind + 1 : 0;
	if (margin >= LEAD_POINTS || view->samples_behind >= LEAD_SAMPLES) {
		view->busiest = best ? best : stand_in(view);
		view->samples_behind = 0;
	}
}

void
view_step(struct view *view, int steps)
{
	int places = (int)view->count + 1, place = 0; /* 0 is the busiest */

	for (int i = 1; i < places; i++)
		if (view->devices[i - 1]->serial == view->pinned)
			place = i;
	place = (place + steps % places + places) % places;
	view->lead = place ? view->devices[place - 1] : view->busiest;
	view->pinned = place ? view->lead->serial : 0;
	view->segments[0] = view->lead;
	view->segment_count = 1;
	if (place || !view->style->all || !view->count)
		return;
	view->segment_count = view->count;
	for (size_t i = 0; i < view->count; i++)
		view->segments[i] = view->devices[i];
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

		view->devices[i] = shown;
		shown->gpu = gpu;
		shown->style = view->style;
		shown->room = &view->room;
		shown->level = classify(shown);
		for (enum value each = 0; view->tracked >> each; each++)
			if (view->tracked >> each & 1)
				track(shown, each);
	}
	choose_busiest(view);
	for (size_t i = 0; i < before_count; i++)
		forget(before[i]);
	view_step(view, 0);
}

#include "scale.h"
#include "total.h"
#include "view.h"

/* Another device takes the line when it leads by so much, or for so long. */
#define LEAD_POINTS 10
#define LEAD_SAMPLES 3
#define ALARM_POINTS 200 /* more than any load */

const struct process *
top_process(const struct gpu *gpu)
{
	double load = gpu->value[VALUE_BUSY], visible = 0;

	if (!gpu->processes.count || !(gpu->processes.each->busy > 0))
		return NULL;
	if (!(gpu->processes.each->busy < load / 4))
		return gpu->processes.each;
	/* A small share counts if visible processes explain half the load. */
	for (size_t i = 0; i < gpu->processes.count; i++)
		visible = known_sum(visible, gpu->processes.each[i].busy);
	return !gpu->doubt.why && visible >= load / 2 ? gpu->processes.each
	                                              : NULL;
}

size_t
find_largest(const struct processes *list, const struct process **found,
             size_t most)
{
	size_t count = 0;

	for (size_t i = 0; i < list->count; i++) {
		const struct process *each = &list->each[i];
		double bytes = each->memory[MEMORY_RESIDENT];
		size_t at = count;

		for (; at && bytes > found[at - 1]->memory[MEMORY_RESIDENT];
		     at--)
			found[at] = found[at - 1];
		found[at] = each;
		count += bytes > 0 && count < most;
	}
	return count;
}

const char *
next_holder(const struct gpu *gpu, size_t *at)
{
	const struct process *each = gpu->holders.each;

	if (!gpu->can_sleep)
		return NULL;
	if (!gpu->holders.count)
		return gpu->opener.pid && !(*at)++ ? gpu->opener.name : NULL;
	/* A program of several processes is named once. */
	for (; *at < gpu->holders.count; ++*at) {
		size_t first = 0;

		while (strcmp(each[first].name, each[*at].name) != 0)
			first++;
		if (first == *at)
			return each[(*at)++].name;
	}
	return NULL;
}

double
find_number(const struct gpu *gpu, enum value *value)
{
	if (*value == SHOW_TOP_BUSY) {
		*value = VALUE_BUSY;
		return top_process(gpu) ? gpu->processes.each->busy : UNKNOWN;
	}
	if (*value == VALUE_FAN && isnan(gpu->value[VALUE_FAN]))
		*value = VALUE_FAN_PERCENT;
	return gpu->value[*value];
}

double
find_percentage(const struct shown *shown)
{
	enum value value = shown->style->percentage;
	double number = find_number(shown->gpu, &value);

	return scale_percent(shown->gpu, value, number);
}

static struct shown *
stand_in(struct view *view)
{
	COPY_STRING(view->no_gpu.is.label, "GPU");
	values_clear(view->no_gpu.value);
	view->no_gpu.at_most = UNKNOWN;
	view->stand_in.gpu = &view->no_gpu;
	view->stand_in.style = view->style;
	view->stand_in.scratch = &view->scratch;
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
	return must(calloc(1, sizeof(*shown)));
}

double
find_earlier(const struct shown *shown, enum value value, size_t age)
{
	return age < shown->samples
	               ? shown->history[(shown->samples - 1 - age) % MAX_WIDTH]
	                               [value]
	               : UNKNOWN;
}

static void
remember(struct shown *shown)
{
	float *numbers = shown->history[shown->samples++ % MAX_WIDTH];

	for (enum value each = 0; each < NUMBER_COUNT; each++) {
		enum value value = each;
		double number = find_number(shown->gpu, &value);

		numbers[each] = (float)number;
		shown->levels[each] =
			isnan(number)
				? LEVEL_NORMAL
				: scale_own_level(shown->style, shown->gpu,
		                                  value, number,
		                                  shown->levels[each]);
	}
}

/* Heat near the hardware's limit is critical; -c or a higher -w overrides. */
static struct limits
find_limits(const struct shown *shown, enum value value)
{
	struct limits limits = shown->style->limits[value];
	const struct value_row *row = &values[value];
	double usual = shown->gpu->value[row->top] + row->levels.critical;

	if (shown->style->has_classes && row->type == DEGREES &&
	    row->levels.critical < 0 && isnan(limits.critical) &&
	    !(limits.warning > usual) && !(shown->gpu->with_cpu & WANT(value)))
		limits.critical = usual;
	return limits;
}

static enum level
classify(struct shown *shown)
{
	const struct gpu *gpu = shown->gpu;
	enum level level = LEVEL_NORMAL;

	if (!(gpu->value[VALUE_BUSY] >= IDLE_PERCENT))
		level = isnan(gpu->value[VALUE_BUSY]) ? LEVEL_UNKNOWN
		                                      : LEVEL_IDLE;
	shown->alarm = LEVEL_NORMAL;
	for (enum value i = 0; i < VALUE_COUNT; i++) {
		enum level *reached = &shown->reached[i];

		*reached = isnan(gpu->value[i])
		                   ? LEVEL_NORMAL
		                   : scale_level(find_limits(shown, i),
		                                 gpu->value[i], *reached);
		if (*reached > LEVEL_NORMAL && *reached > level)
			level = *reached;
		/* A hot processor is no reason to turn from the card in use. */
		if (*reached > shown->alarm && i != VALUE_BUSY &&
		    !(gpu->with_cpu & WANT(i)))
			shown->alarm = *reached;
	}
	return gpu->state == STATE_ASLEEP ? LEVEL_ASLEEP : level;
}

/*
 * A device's score in the choice of which one to show. From the highest down:
 * an alarm, work, idle with a display, idle, unknown, asleep.
 */
static double
claim(const struct shown *shown)
{
	if (shown->gpu->state == STATE_ASLEEP)
		return -2 * LEAD_POINTS - 1;
	if (shown->alarm > LEVEL_NORMAL)
		return ALARM_POINTS * (double)(shown->alarm - LEVEL_NORMAL) +
		       known_max(0, shown->gpu->value[VALUE_BUSY]);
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
		if (shown == view->choice)
			current = shown;
	}
	margin = best && current ? claim(best) - claim(current) : LEAD_POINTS;
	view->samples_behind = margin >= 1 ? view->samples_behind + 1 : 0;
	if (margin >= LEAD_POINTS || view->samples_behind >= LEAD_SAMPLES) {
		view->choice = best ? best : stand_in(view);
		view->samples_behind = 0;
	}
}

static void
follow(struct view *view, struct shown *shown, const struct gpu *gpu)
{
	shown->gpu = gpu;
	shown->serial = gpu->is.serial;
	shown->style = view->style;
	shown->scratch = &view->scratch;
	shown->level = classify(shown);
	remember(shown);
}

/* If there are discrete GPUs, only they count, unless -d names the devices. */
static void
choose_total(struct view *view)
{
	const struct gpu *members[MAX_DEVICES];
	bool cards_only = false;
	size_t count = 0;

	for (size_t i = 0; i < view->count; i++)
		cards_only |= !view->style->names_devices &&
		              view->devices[i]->gpu->is.kind == KIND_DGPU;
	view->choice = stand_in(view);
	for (size_t i = 0; i < view->count; i++) {
		const struct gpu *gpu = view->devices[i]->gpu;

		if (cards_only ? gpu->is.kind == KIND_DGPU : gpu->is.may_lead) {
			members[count++] = gpu;
			view->choice = view->devices[i];
		}
	}
	if (count < 2)
		return;
	total_of(&view->sum, members, count);
	follow(view, view->choice = &view->total, &view->sum);
}

/* Whether the wheel stops at the device. It skips a sleeping, unnamed NPU. */
static bool
is_stop(const struct shown *shown)
{
	return shown->gpu->is.may_lead || shown->gpu->state != STATE_ASLEEP;
}

/*
 * The wheel goes round a list of stops, one for each device. The stop `home`
 * unpins: it is that of the automatic choice, or an extra one with -a or
 * --total. A pinned device that has gone keeps its pin for when it is back.
 */
void
view_step(struct view *view, int steps)
{
	struct shown *stops[MAX_DEVICES + 1];
	bool shows_all = view->style->all && view->count > 1;
	int count = 0, place = -1, home = 0;

	if (shows_all || !view->choice->serial || view->choice == &view->total)
		stops[count++] = NULL;
	for (size_t i = 0; i < view->count; i++) {
		struct shown *shown = view->devices[i];

		shown->is_pinned = false;
		home = shown == view->choice && !shows_all ? count : home;
		if (!is_stop(shown) && (shown != view->choice || shows_all))
			continue;
		if (!strcmp(shown->gpu->is.id, view->switches.pinned))
			place = count;
		stops[count++] = shown;
	}
	if (steps && count) {
		place = ((place < 0 ? home : place) + steps % count + count) %
		        count;
		place = place == home ? -1 : place;
	}
	view->lead = view->segments[0] =
		place < 0 ? view->choice : stops[place];
	view->lead->is_pinned = place >= 0;
	if (steps)
		COPY_STRING(view->switches.pinned,
		            place < 0 ? "" : view->lead->gpu->is.id);
	view->segment_count = place < 0 && shows_all ? view->count : 1;
	if (view->segment_count > 1)
		memcpy(view->segments, view->devices, sizeof(view->segments));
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

		view->devices[i] =
			carry_over(before, before_count, gpu->is.serial);
		follow(view, view->devices[i], gpu);
	}
	if (view->style->total)
		choose_total(view);
	else
		choose_busiest(view);
	for (size_t i = 0; i < before_count; i++)
		free(before[i]);
	view_step(view, 0);
}

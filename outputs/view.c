/* From a snapshot to what is shown: which device, its class, its history. */
#include <string.h>

#include "view.h"

/* Another device takes the line when it leads by so much, or for so long. */
#define LEAD_POINTS 10
#define LEAD_SAMPLES 3

const char *const level_names[LEVEL_COUNT] = {
	"asleep", "unknown", "idle", "normal", "warning", "critical",
};

static struct shown slots[MAX_DEVICES];

static struct shown *
stand_in(void)
{
	static struct gpu none = { .label = "GPU" };
	static struct shown shown = { .gpu = &none, .level = LEVEL_UNKNOWN };

	for (size_t i = 0; i < VALUE_COUNT; i++)
		none.value[i] = UNKNOWN;
	return &shown;
}

static bool
is_present(const struct snapshot *snapshot, unsigned serial)
{
	for (size_t i = 0; i < snapshot->count; i++)
		if (snapshot->gpus[i]->serial == serial)
			return true;
	return false;
}

static struct shown *
find_slot(const struct snapshot *snapshot, const struct gpu *gpu)
{
	struct shown *slot = slots;

	for (size_t i = 0; i < MAX_DEVICES; i++)
		if (slots[i].serial == gpu->serial)
			return &slots[i];
	while (is_present(snapshot, slot->serial))
		slot++;
	*slot = (struct shown){ .serial = gpu->serial };
	memset(slot->history, -1, sizeof(slot->history));
	return slot;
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
	static const enum value limited[] = { BUSY, TEMP, MEM_PERCENT };
	const struct gpu *gpu = shown->gpu;
	enum level level = LEVEL_NORMAL;

	if (!(gpu->value[BUSY] >= IDLE_PERCENT))
		level = isnan(gpu->value[BUSY]) ? LEVEL_UNKNOWN : LEVEL_IDLE;
	for (size_t i = 0; i < LIMIT_COUNT; i++) {
		double value = gpu->value[limited[i]];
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
	return known_max(shown->gpu->value[BUSY], -LEAD_POINTS);
}

static void
choose_lead(struct view *view)
{
	struct shown *best = NULL, *current = NULL;
	double margin;

	for (size_t i = 0; i < view->count; i++) {
		struct shown *shown = view->devices[i];

		if (shown->gpu->kind == NPU && !view->npus_lead)
			continue;
		if (!best || claim(shown) > claim(best))
			best = shown;
		if (shown == view->lead)
			current = shown;
	}
	margin = best && current ? claim(best) - claim(current) : LEAD_POINTS;
	view->samples_behind = margin >= 1 ? view->samples_behind + 1 : 0;
	if (margin >= LEAD_POINTS || view->samples_behind >= LEAD_SAMPLES) {
		view->lead = best ? best : stand_in();
		view->samples_behind = 0;
	}
}

void
view_update(struct view *view, const struct snapshot *snapshot)
{
	view->snapshot = snapshot;
	view->count = snapshot->count;
	for (size_t i = 0; i < snapshot->count; i++) {
		const struct gpu *gpu = snapshot->gpus[i];
		struct shown *shown = find_slot(snapshot, gpu);

		view->devices[i] = view->segments[i] = shown;
		shown->gpu = gpu;
		shown->level = classify(shown, view->style);
		memmove(shown->history, shown->history + 1,
		        (MAX_WIDTH - 1) * sizeof(*shown->history));
		shown->history[MAX_WIDTH - 1] =
			(int16_t)known_max(gpu->value[BUSY] + 0.5, -1);
	}
	choose_lead(view);
	view->segment_count = view->count;
	if (!view->style->all || !view->count) {
		view->segments[0] = view->lead;
		view->segment_count = 1;
	}
}

bool
view_has_device(const struct view *view)
{
	return view->lead->serial;
}

static const struct format *
format_for(const struct view *view, const struct shown *shown)
{
	const struct format *format = &view->formats[MAIN_FORMAT];

	if (shown->level == LEVEL_IDLE && view->formats[IDLE_FORMAT].tokens)
		format = &view->formats[IDLE_FORMAT];
	if (shown->level == LEVEL_ASLEEP && view->formats[ASLEEP_FORMAT].tokens)
		format = &view->formats[ASLEEP_FORMAT];
	/* A click does not bring out a device that its state hides. */
	if (view->toggled &&
	    (format->count || format == &view->formats[MAIN_FORMAT]))
		format = &view->formats[OTHER_FORMAT];
	return format;
}

void
view_segment(struct text *text, const struct view *view,
             const struct shown *shown)
{
	format_render(text, format_for(view, shown), shown);
}

enum level
view_line(struct text *text, const struct view *view, bool narrow)
{
	const struct output *output = view->style->output;
	enum level gravest = view->lead->level;
	size_t start = text->length;

	for (size_t i = 0; i < view->segment_count; i++) {
		const struct shown *shown = view->segments[i];
		const char *color = view->style->colors[shown->level];
		bool is_colored = output->color_start && *color;
		size_t before = text->length, content;

		if (before > start)
			escape_literal(text, output->markup, SEPARATOR,
			               strlen(SEPARATOR));
		if (is_colored) {
			text_put(text, output->color_start);
			text_put(text, color);
			text_put(text, output->color_end);
		}
		content = text->length;
		view_segment(text, view, shown);
		if (text->length == content) {
			text_cut(text, before);
			continue;
		}
		if (narrow) {
			text_cut(text, content);
			format_render(text, &view->formats[NARROW_FORMAT],
			              shown);
		}
		if (is_colored)
			text_put(text, output->color_reset);
		if (before == start || shown->level > gravest)
			gravest = shown->level;
	}
	return gravest;
}

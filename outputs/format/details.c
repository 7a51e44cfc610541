/*
 * There is one layout, with the same rows for each device, less those that its
 * driver lacks. Plain text is the same as Pango without the tags.
 */
#include <ctype.h>

#include "outputs/scale.h"
#include "outputs/total.h"
#include "details.h"
#include "show.h"

#define DIM "<span alpha='62%'>"
#define FAINT "<span alpha='18%'>"
#define END "</span>"
#define GAP_ROW "<span size='4096'> " END /* between two sections */

#define COLUMNS 45
#define LABEL_COLUMNS 9
#define GAUGE_COLUMNS 20
#define FIGURE_COLUMNS (COLUMNS - LABEL_COLUMNS - GAUGE_COLUMNS)
#define PAIR_COLUMNS 22 /* of the left one of two sensors */
#define NAME_COLUMNS 29
#define LOAD_COLUMNS 5
#define BYTES_COLUMNS (COLUMNS - NAME_COLUMNS - LOAD_COLUMNS)
#define VISIBLE_PERCENT 0.5
#define FIGURE_SIZE 48

struct page {
	struct text *text;
	enum markup markup;
	const struct shown *shown;
	bool has_rows, starts_section;
};

static void
put_tags(struct page *page, const char *tags)
{
	if (page->markup != PLAIN)
		text_put(page->text, tags);
}

/* In plain text, cuts the blanks off the end of the last row. */
static void
end_row(struct page *page)
{
	struct text *text = page->text;

	while (page->markup == PLAIN && page->has_rows &&
	       text->data[text->length - 1] == ' ')
		text_cut(text, text->length - 1);
}

static void
start_row(struct page *page, const char *tags)
{
	end_row(page);
	if (page->has_rows)
		text_put(page->text, newline(page->markup));
	if (page->starts_section) {
		put_tags(page, GAP_ROW);
		put_tags(page, newline(page->markup));
	}
	put_tags(page, tags);
	page->has_rows = true;
	page->starts_section = false;
}

/* Adds words, after the tag `start` and before END. Width is as in printf. */
static void
put_cell(struct page *page, const char *start, const char *words, int width)
{
	put_tags(page, start);
	escape_value(page->text, page->markup, words, width,
	             width < 0 ? (size_t)-width - 1 : SIZE_MAX);
	put_tags(page, *start ? END : "");
}

/* Adds a figure in its value's colour, aligned right if there is room. */
static void
put_colored(struct page *page, enum value value, const char *figure, int width)
{
	const char *color =
		page->shown->style->colors[page->shown->levels[value]];

	text_repeat(page->text, " ",
	            (size_t)known_max(0, width - (double)utf8_columns(figure)));
	color_start(page->text, page->markup, color);
	text_put(page->text, figure);
	color_end(page->text, page->markup, color);
}

/* Prints the number and its unit into `figure`. Returns "" if it is unknown. */
static const char *
spell(char figure[FIGURE_SIZE], double number, int decimals, const char *unit)
{
	const char *gap = isalpha((unsigned char)*unit) ? " " : "";

	if (isnan(number))
		return "";
	/* printf is several times faster with a whole number. */
	if (decimals)
		print_at(figure, FIGURE_SIZE, 0, "%.*f%s%s", decimals,
		         half_up(number), gap, unit);
	else
		print_at(figure, FIGURE_SIZE, 0, "%lld%s%s",
		         (long long)(number + 0.5), gap, unit);
	return figure;
}

static void
start_gauge_row(struct page *page, const char *label, double percent)
{
	size_t full =
		(size_t)(known_max(0, percent) * GAUGE_COLUMNS / 100 + 0.5);
	bool is_plain = page->markup == PLAIN;

	start_row(page, "");
	put_cell(page, DIM, label, -LABEL_COLUMNS);
	full += !full && percent >= VISIBLE_PERCENT;
	put_tags(page, "<span color='" ACCENT_COLOR "'>");
	text_repeat(page->text, is_plain ? BAR_FULL : "━", full);
	put_tags(page, END FAINT);
	text_repeat(page->text,
	            isnan(percent) ? " "
	            : is_plain     ? BAR_EMPTY
	                           : "━",
	            GAUGE_COLUMNS - full);
	put_tags(page, END);
}

static void
put_engine(struct page *page, const char *name, double busy)
{
	char label[NAME_SIZE], figure[FIGURE_SIZE];

	if (!(busy >= VISIBLE_PERCENT))
		return;
	PRINT(label, "%c%s", toupper((unsigned char)*name), name + 1);
	start_gauge_row(page, label, busy);
	put_cell(page, "", spell(figure, busy, 0, "%"), FIGURE_COLUMNS);
}

/* A gauge for each busy class of engine, and each busy engine of no class. */
static void
put_engines(struct page *page)
{
	const struct gpu *gpu = page->shown->gpu;
	const double *value = gpu->value;

	for (enum value each = VALUE_RENDER; each <= VALUE_DECODE; each++)
		if (each != VALUE_VIDEO ||
		    !(value[each] <=
		      known_max(value[VALUE_ENCODE], value[VALUE_DECODE])))
			put_engine(page,
			           each == VALUE_RENDER && gpu->is.render_label
			                   ? gpu->is.render_label
			                   : values[each].name,
			           value[each]);
	for (size_t i = 0; i < gpu->engine_count; i++)
		if (!gpu->engines[i].class)
			put_engine(page, gpu->engines[i].name,
			           gpu->engines[i].busy);
}

static const char *
memory_label(const struct gpu *gpu)
{
	return gpu->is.kind == KIND_DGPU ? "VRAM" : "Memory";
}

/* A gauge of a value against its top, or the value alone. */
static void
put_usage(struct page *page, enum value value, const char *label)
{
	const struct gpu *gpu = page->shown->gpu;
	double number = gpu->value[value], top = gpu->value[values[value].top];
	struct unit unit = find_unit(value, known_max(top, number));
	char used[FIGURE_SIZE], figure[FIGURE_SIZE], whole[FIGURE_SIZE] = "";

	if (isnan(number))
		return;
	spell(used, number / unit.size,
	      value == VALUE_POWER ? number < 9.95 : unit.decimals,
	      isnan(top) ? unit.name : "");
	if (!isnan(top))
		PRINT(whole, " / %s",
		      spell(figure, top / unit.size, unit.decimals, unit.name));
	start_gauge_row(page, label, scale_percent(gpu, value, number));
	put_colored(page, value, used, FIGURE_COLUMNS - (int)strlen(whole));
	put_cell(page, DIM, whole, 0);
}

/* The values that have a label, two to a row. */
static void
put_sensors(struct page *page)
{
	size_t left = 0; /* the columns that the row has so far */

	for (enum value each = 0; each < VALUE_COUNT; each++) {
		double number = page->shown->gpu->value[each];
		char figure[FIGURE_SIZE];

		if (!values[each].label || isnan(number))
			continue;
		if (left)
			text_repeat(page->text, " ", PAIR_COLUMNS - left);
		else
			start_row(page, "");
		put_cell(page, DIM, values[each].label, -LABEL_COLUMNS);
		put_colored(page, each,
		            spell(figure, number, 0, value_unit(each)),
		            left ? COLUMNS - PAIR_COLUMNS - LABEL_COLUMNS : 0);
		left = left ? 0 : LABEL_COLUMNS + utf8_columns(figure);
	}
}

static void
put_process(struct page *page, const struct process *process)
{
	double bytes = process->memory[MEMORY_RESIDENT];
	struct unit unit = find_unit(VALUE_MEM, bytes);
	char figure[FIGURE_SIZE];

	start_row(page, "");
	put_cell(page, "", process->name, -NAME_COLUMNS);
	put_cell(page, "", spell(figure, process->busy, 0, "%"), LOAD_COLUMNS);
	put_cell(page, DIM,
	         spell(figure, bytes / unit.size, unit.decimals, unit.name),
	         BYTES_COLUMNS);
}

static bool
is_among(const struct process *process, const struct process **list,
         size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (list[i] == process)
			return true;
	return false;
}

/* Half the rows, rounded up, go to the processes with the most memory. */
static void
put_processes(struct page *page)
{
	const struct processes *list = &page->shown->gpu->processes;
	const struct process *largest[TOOLTIP_PROCESSES + 1];
	size_t found = find_largest(list, largest, (TOOLTIP_PROCESSES + 1) / 2);
	size_t spare = TOOLTIP_PROCESSES - found;
	const struct process *opener = NULL;

	if (!list->count || !(found + spare))
		return;
	start_row(page, DIM);
	text_printf(page->text, "%-*s%*s%*s", NAME_COLUMNS, "Process",
	            LOAD_COLUMNS, "Load", BYTES_COLUMNS,
	            memory_label(page->shown->gpu));
	put_tags(page, END);
	/* Where none is at work, the one that woke the device comes first. */
	if (!(list->each->busy > 0) &&
	    (opener = processes_find(list, page->shown->gpu->opener.pid)))
		put_process(page, opener);
	spare -= opener && spare && !is_among(opener, largest, found);
	for (size_t i = 0; i < list->count; i++) {
		const struct process *each = &list->each[i];
		bool is_large = is_among(each, largest, found);

		if (each != opener && (is_large || spare)) {
			put_process(page, each);
			spare -= !is_large;
		}
	}
}

/* A long line would make the whole tooltip wide, so it is broken at blanks. */
static void
put_remark(struct page *page, const char *lead, const char *remark)
{
	char words[5 * NOTE_SIZE], *rest = words;
	size_t used = 0;

	if (!remark || !*remark)
		return;
	PRINT(words, "%s%s", lead, remark);
	start_row(page, DIM);
	while (rest) {
		const char *word = strsep(&rest, " ");
		size_t columns = utf8_columns(word);

		if (used)
			text_put(page->text, used + columns < COLUMNS
			                             ? " "
			                             : newline(page->markup));
		used = used && used + columns < COLUMNS ? used + 1 + columns
		                                        : columns;
		escape_text(page->text, page->markup, word);
	}
	put_tags(page, END);
}

static void
put_heading(struct page *page)
{
	const struct shown *shown = page->shown;
	const struct identity *is = &shown->gpu->is;
	bool is_asleep = shown->gpu->state == STATE_ASLEEP;
	const char *label = shown->serial == TOTAL_SERIAL ? "total"
	                    : strstr(is->name, is->label) ? ""
	                                                  : is->label;
	const char *load = is_asleep ? "asleep" : show_value(VALUE_BUSY, shown);
	size_t room, used;

	load = *load ? load : "n/a";
	room = COLUMNS - strlen(label) - strlen(load) - 2;
	start_row(page, is_asleep ? DIM : "<b>");
	used = escape_value(page->text, page->markup, is->name, 0, room);
	put_tags(page, is_asleep ? "" : "</b>");
	text_put(page->text, " ");
	put_tags(page, is_asleep ? "" : DIM);
	text_printf(page->text, "%s %*s", label, (int)(room - used), "");
	put_tags(page, is_asleep ? "" : END "<b>");
	text_put(page->text, load);
	put_tags(page, is_asleep ? END : "</b>");
}

/* The part of the graph before the first sample is a faint line, or blank. */
static void
put_history(struct page *page)
{
	size_t known = COLUMNS;

	while (known && isnan(find_earlier(page->shown, VALUE_BUSY, known - 1)))
		known--;
	if (!known)
		return;
	start_row(page, FAINT);
	text_repeat(page->text, page->markup == PLAIN ? " " : "▁",
	            COLUMNS - known);
	put_tags(page, END "<span color='" ACCENT_COLOR "' alpha='75%'>");
	show_graph(page->text, page->shown, VALUE_BUSY, known);
	put_tags(page, END);
}

/* Says why a card is awake. Holders and keeper matter only at a low load. */
static void
put_wake(struct page *page)
{
	const struct gpu *gpu = page->shown->gpu;
	const struct process *opener = &gpu->opener;
	bool has_left = !processes_find(&gpu->holders, opener->pid);
	bool is_quiet = !(gpu->value[VALUE_BUSY] >= QUIET_PERCENT);
	char words[PROGRAM_SIZE + 48];

	put_remark(page, "Awake for ", show_value(VALUE_AWAKE, page->shown));
	if (opener->pid && (has_left || gpu->holders.count > 1 || !is_quiet)) {
		PRINT(words, "%s (%d)%s", opener->name, opener->pid,
		      has_left ? ", which has gone" : "");
		put_remark(page, "Last opened by ", words);
	}
	if (is_quiet)
		put_remark(page, "Held open by ", show_holders(page->shown));
	if (is_quiet && gpu->keeper != BY_DRIVER)
		put_remark(page, "Kept awake by ", keeper_names[gpu->keeper]);
}

static void
put_remarks(struct page *page)
{
	const struct gpu *gpu = page->shown->gpu;
	char lead[FIGURE_SIZE] = "An estimate: ";

	put_remark(page,
	           "Throttled: ", show_value(VALUE_THROTTLE, page->shown));
	if (gpu->with_cpu & WANT(VALUE_TEMP))
		put_remark(page, "",
		           "The temperature is the processor package's");
	if (gpu->is.kind != KIND_IGPU)
		put_wake(page);
	put_remark(page, "", gpu->note);
	if (!isnan(gpu->at_most))
		PRINT(lead,
		      "An estimate, at most %.0f%%: ", half_up(gpu->at_most));
	if (gpu->doubt.why) {
		put_remark(page, lead, gpu->doubt.why);
		put_remark(page, "For an exact figure: ", gpu->doubt.cure);
	} else if (gpu->partial && !gpu->note[0]) {
		put_remark(page, "", "Only your own processes are counted");
	}
}

static void
put_gauges(struct page *page)
{
	put_engines(page);
	put_usage(page, VALUE_MEM, memory_label(page->shown->gpu));
	put_usage(page, VALUE_POWER,
	          page->shown->gpu->with_cpu & WANT(VALUE_POWER) ? "CPU+GPU"
	                                                         : "Power");
}

/* With `is_brief`, it has only its graph and gauges. */
static void
put_device(struct page *page, const struct shown *shown, bool is_brief)
{
	static void (*const sections[])(struct page *) = {
		put_history, put_gauges, put_sensors, put_processes, put_remarks
	};
	size_t count = is_brief ? 2 : LENGTH(sections);

	if (page->has_rows) {
		start_row(page, "<span alpha='20%'>");
		text_repeat(page->text, "─", COLUMNS);
		put_tags(page, END);
	}
	page->shown = shown;
	put_heading(page);
	for (size_t i = 0; shown->gpu->state != STATE_ASLEEP && i < count;
	     i++) {
		page->starts_section = true;
		sections[i](page);
	}
	page->starts_section = false;
}

bool
details_put(struct text *text, enum markup markup, enum value table,
            const struct shown *shown)
{
	struct page page = { text, markup, .shown = shown };
	size_t before = text->length;

	put_tags(&page, "<tt>");
	if (table != SHOW_DETAILS)
		(table == SHOW_ENGINES ? put_engines : put_processes)(&page);
	else if (shown->serial)
		put_device(&page, shown, false);
	end_row(&page);
	put_tags(&page, "</tt>");
	if (!page.has_rows)
		text_cut(text, before);
	return page.has_rows;
}

void
details_put_all(struct text *text, enum markup markup, const struct view *view)
{
	static const enum kind order[] = { KIND_DGPU, KIND_IGPU, KIND_NPU };
	struct page page = { text, .markup = markup };

	put_tags(&page, "<tt>");
	/* A total is brief, since its devices follow it. */
	if (view->lead->serial) {
		put_device(&page, view->lead,
		           view->lead->serial == TOTAL_SERIAL);
	} else if (!view->count) {
		start_row(&page, "<b>");
		text_put(text, "gpubar");
		put_tags(&page, "</b>");
	}
	for (size_t k = 0; k < LENGTH(order); k++)
		for (size_t i = 0; i < view->count; i++)
			if (view->devices[i] != view->lead &&
			    view->devices[i]->gpu->is.kind == order[k])
				put_device(&page, view->devices[i], false);
	put_remark(&page, "", view->snapshot->note);
	end_row(&page);
	put_tags(&page, "</tt>");
}

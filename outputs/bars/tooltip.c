/* The built-in tooltip is a grid of text. Each row starts with a newline. */
#include "outputs/scale.h"
#include "outputs/total.h"
#include "tooltip.h"

#define DIM "<span alpha='62%'>"
#define FAINT "<span alpha='18%'>"
#define END "</span>"
#define GAP "\n<span size='4096'> " END

#define COLUMNS 45
#define LABEL_COLUMNS 9
#define GAUGE_COLUMNS 20
#define FIGURE_COLUMNS (COLUMNS - LABEL_COLUMNS - GAUGE_COLUMNS)
#define PAIR_COLUMNS 22 /* of the left one of two sensors */
#define NAME_COLUMNS 29
#define LOAD_COLUMNS 5
#define COMPACT_PROCESSES 3
#define VISIBLE_PERCENT 0.5

/* A short text that is made of numbers and units, and needs no escaping. */
struct figure {
	char text[2 * NUMBER_ROOM];
	size_t length;
};

static void
add_words(struct figure *figure, const char *words)
{
	for (; *words && figure->length + 1 < sizeof(figure->text); words++)
		figure->text[figure->length++] = *words;
}

static struct figure
spell(const char *before, double number, int decimals, const char *unit)
{
	struct figure figure = { .length = 0 };
	char room[NUMBER_ROOM];

	if (!isnan(number)) {
		add_words(&figure, before);
		add_words(&figure, spell_number(room, number, decimals));
		add_words(&figure, unit);
	}
	return figure;
}

/* In the unit that suits `like`. */
static struct figure
spell_bytes(const char *before, double bytes, double like, bool has_unit)
{
	const struct unit *unit = unit_for_bytes(like);
	struct figure figure = spell(before, bytes / unit->size, unit->decimals,
	                             has_unit ? " " : "");

	if (has_unit && figure.length)
		add_words(&figure, unit->name);
	return figure;
}

static void
put_label(struct text *text, const char *label)
{
	text_put(text, DIM);
	escape_value(text, PANGO, label, -LABEL_COLUMNS, LABEL_COLUMNS - 1);
	text_put(text, END);
}

static void
put_gauge(struct text *text, double percent)
{
	size_t full =
		(size_t)(known_max(0, percent) * GAUGE_COLUMNS / 100 + 0.5);

	full += !full && percent >= VISIBLE_PERCENT;
	text_put(text, "<span color='" ACCENT_COLOR "'>");
	text_repeat(text, "━", full);
	text_put(text, END FAINT);
	text_repeat(text, "━", GAUGE_COLUMNS - full);
	text_put(text, END);
}

static void
put_engine(struct text *text, const char *label, double busy)
{
	struct figure figure;

	if (!(busy >= VISIBLE_PERCENT))
		return;
	figure = spell("", busy, 0, "%");
	text_put(text, "\n");
	put_label(text, label);
	put_gauge(text, busy);
	text_pad(text, FIGURE_COLUMNS, utf8_columns(figure.text));
	text_put(text, figure.text);
}

/* A gauge for each class of engine that is at work. */
static void
put_engines(struct text *text, const struct gpu *gpu)
{
	/* clang-format off */
	static const struct {
		enum value value;
		const char *label;
	} classes[] = {
		{ VALUE_RENDER, "Render" }, { VALUE_COMPUTE, "Compute" },
		{ VALUE_VIDEO,  "Video" },  { VALUE_ENCODE,  "Encode" },
		{ VALUE_DECODE, "Decode" }, { VALUE_COPY,    "Copy" },
	};
	/* clang-format on */
	double busiest[VALUE_DECODE + 1] = { 0 };

	for (size_t i = 0; i < gpu->engine_count; i++) {
		const struct engine *engine = &gpu->engines[i];
		double *most = &busiest[engine->direction ? engine->direction
		                                          : engine->class];

		*most = known_max(*most, engine->busy);
	}
	for (size_t i = 0; i < LENGTH(classes); i++)
		put_engine(text,
		           classes[i].value == VALUE_RENDER &&
		                           gpu->is.render_label
		                   ? gpu->is.render_label
		                   : classes[i].label,
		           busiest[classes[i].value]);
	for (size_t i = 0; i < gpu->engine_count; i++) {
		char label[NAME_SIZE];

		if (gpu->engines[i].class)
			continue;
		COPY_STRING(label, gpu->engines[i].name);
		if (label[0] >= 'a' && label[0] <= 'z')
			label[0] -= 'a' - 'A';
		put_engine(text, label, gpu->engines[i].busy);
	}
}

static const char *
memory_label(const struct gpu *gpu)
{
	return gpu->is.kind == KIND_DGPU ? "VRAM" : "Memory";
}

static void
put_colored(struct text *text, const struct shown *shown, enum value value,
            const struct figure *figure)
{
	const char *color =
		shown->tracks[value]
			? shown->style->colors[shown->tracks[value]->level]
			: "";

	color_start(text, PANGO, color);
	text_put(text, figure->text);
	color_end(text, PANGO, color);
}

/* A gauge of a value against its top, or the value alone. */
static void
put_usage(struct text *text, const struct shown *shown, enum value value)
{
	const struct gpu *gpu = shown->gpu;
	bool is_memory = value == VALUE_MEM;
	double number = gpu->value[value];
	double top =
		gpu->value[is_memory ? VALUE_MEM_TOTAL : VALUE_POWER_LIMIT];
	struct figure used, whole;

	if (isnan(number))
		return;
	used = is_memory ? spell_bytes("", number, known_max(top, number),
	                               isnan(top))
	                 : spell("", number, number < 9.95,
	                         isnan(top) ? " W" : "");
	whole = is_memory ? spell_bytes(" / ", top, top, true)
	                  : spell(" / ", top, 0, " W");
	text_put(text, "\n");
	put_label(text, is_memory ? memory_label(gpu) : "Power");
	if (isnan(top))
		text_pad(text, GAUGE_COLUMNS, 0);
	else
		put_gauge(text, scale_percent(gpu, value, number));
	text_pad(text, FIGURE_COLUMNS,
	         utf8_columns(used.text) + utf8_columns(whole.text));
	put_colored(text, shown, value, &used);
	text_put(text, DIM);
	text_put(text, whole.text);
	text_put(text, END);
}

/* VALUE_COUNT past the last. */
static enum value
sensor_at(unsigned place)
{
	enum value value = 0;

	while (value < VALUE_COUNT && values[value].place != place)
		value++;
	return value;
}

/* Temperatures, and in full also clocks and the fan, two to a row. */
static void
put_sensors(struct text *text, const struct shown *shown, bool in_full)
{
	size_t left = 0; /* the columns that the row has so far */
	enum value value;

	for (unsigned i = 1; (value = sensor_at(i)) < VALUE_COUNT; i++) {
		enum type type = values[value].type;
		struct figure figure =
			spell("", shown->gpu->value[value], 0,
		              type == DEGREES || type == PERCENT ? "" : " ");

		if (!figure.length || (!in_full && type != DEGREES))
			continue;
		add_words(&figure, value_unit(value));
		if (left)
			text_pad(text, PAIR_COLUMNS, left);
		else
			text_put(text, "\n");
		put_label(text, values[value].label);
		if (left)
			text_pad(text, COLUMNS - PAIR_COLUMNS - LABEL_COLUMNS,
			         utf8_columns(figure.text));
		put_colored(text, shown, value, &figure);
		left = left ? 0 : LABEL_COLUMNS + utf8_columns(figure.text);
	}
}

static void
put_process(struct text *text, const struct process *process)
{
	double bytes = process->memory[MEMORY_RESIDENT];
	struct figure load = spell("", process->busy, 0, "%");
	struct figure memory = spell_bytes("", bytes, bytes, true);

	text_put(text, "\n");
	escape_value(text, PANGO, process->name, -NAME_COLUMNS, NAME_COLUMNS);
	text_pad(text, LOAD_COLUMNS, utf8_columns(load.text));
	text_put(text, load.text);
	text_put(text, DIM);
	text_pad(text, COLUMNS - NAME_COLUMNS - LOAD_COLUMNS,
	         utf8_columns(memory.text));
	text_put(text, memory.text);
	text_put(text, END);
}

/* Half the rows, rounded up, are kept for the largest holders of memory. */
static void
put_processes(struct text *text, const struct gpu *gpu, bool in_full)
{
	const struct process *largest[TOOLTIP_PROCESSES + 1];
	const struct processes *list = &gpu->processes;
	size_t most = TOOLTIP_PROCESSES, found;

	if (!in_full && most > COMPACT_PROCESSES)
		most = COMPACT_PROCESSES;
	if (in_full && most && gpu->processes.count) {
		text_put(text, "\n" DIM);
		escape_value(text, PANGO, "Process", -NAME_COLUMNS, SIZE_MAX);
		escape_value(text, PANGO, "Load", LOAD_COLUMNS, SIZE_MAX);
		escape_value(text, PANGO, memory_label(gpu),
		             COLUMNS - NAME_COLUMNS - LOAD_COLUMNS, SIZE_MAX);
		text_put(text, END);
	}
	found = find_largest(list, largest, (most + 1) / 2);
	most -= found;
	for (size_t i = 0; i < list->count; i++) {
		const struct process *process = &list->each[i];
		size_t at = 0;

		while (at < found && largest[at] != process)
			at++;
		if (at < found ||
		    (most && (in_full || process->busy >= VISIBLE_PERCENT))) {
			put_process(text, process);
			most -= at == found;
		}
	}
}

void
tooltip_table(struct text *text, const struct shown *shown, enum value table)
{
	static const char start[] = "<tt>";
	size_t before = text->length, length = strlen(start);

	/* The first row's newline is where the start ends. */
	text_add(text, start, length - 1);
	if (table == SHOW_ENGINES)
		put_engines(text, shown->gpu);
	else
		put_processes(text, shown->gpu, true);
	if (text->length < before + length) {
		text_cut(text, before);
		return;
	}
	text->data[before + length - 1] = start[length - 1];
	text_put(text, "</tt>");
}

/* A long line would make the whole tooltip wide, so it is broken at blanks. */
static void
put_remark(struct text *text, const char *lead, const char *remark)
{
	char words[5 * NOTE_SIZE], *rest = words;
	size_t used = 0;

	if (!*remark)
		return;
	COPY_STRING(words, lead);
	copy_string(words + strlen(lead), sizeof(words) - strlen(lead), remark);
	text_put(text, "\n" DIM);
	while (rest) {
		const char *word = strsep(&rest, " ");
		size_t columns = utf8_columns(word);

		if (used)
			text_put(text, used + columns < COLUMNS ? " " : "\n");
		used = used && used + columns < COLUMNS ? used + 1 + columns
		                                        : columns;
		escape_text(text, PANGO, word);
	}
	text_put(text, END);
}

static void
put_heading(struct text *text, const struct shown *shown)
{
	const struct identity *is = &shown->gpu->is;
	bool is_asleep = shown->gpu->state == STATE_ASLEEP;
	const char *label = shown->serial == TOTAL_SERIAL ? "total"
	                    : strstr(is->name, is->label) ? ""
	                                                  : is->label;
	const char *load =
		is_asleep ? "asleep" : field_spell(VALUE_BUSY, shown);
	size_t room, used;

	load = *load ? load : "n/a";
	room = COLUMNS - strlen(label) - strlen(load) - 2;
	text_put(text, is_asleep ? DIM : "<b>");
	used = escape_value(text, PANGO, is->name, 0, room);
	text_put(text, is_asleep ? " " : "</b> " DIM);
	text_put(text, label);
	text_put(text, " ");
	text_pad(text, room, used);
	text_put(text, is_asleep ? "" : END "<b>");
	text_put(text, load);
	text_put(text, is_asleep ? END : "</b>");
}

/* The part of the graph before the first sample is a faint line. */
static void
put_history(struct text *text, const struct shown *shown)
{
	const float *history = shown->tracks[VALUE_BUSY]->history;
	size_t known = COLUMNS;

	while (known && isnan(history[MAX_WIDTH - known]))
		known--;
	if (!known)
		return;
	text_put(text, GAP "\n" FAINT);
	text_repeat(text, "▁", COLUMNS - known);
	text_put(text, END "<span color='" ACCENT_COLOR "' alpha='75%'>");
	put_graph(text, shown, VALUE_BUSY, known);
	text_put(text, END);
}

/* Takes back the gap at `before` if no row has followed it; starts another. */
static size_t
next_section(struct text *text, size_t before, bool is_last)
{
	if (text->length == before + strlen(GAP))
		text_cut(text, before);
	before = text->length;
	text_put(text, is_last ? "" : GAP);
	return before;
}

/* What keeps a card up matters while it has little to do. */
static void
put_wake(struct text *text, const struct shown *shown)
{
	const struct gpu *gpu = shown->gpu;
	const struct process *opener = &gpu->opener;
	bool has_left = !processes_find(&gpu->holders, opener->pid);
	char words[PROGRAM_SIZE + 48];

	if (gpu->is.kind == KIND_IGPU)
		return;
	put_remark(text, "Awake for ", field_spell(VALUE_AWAKE, shown));
	if (opener->pid && (has_left || gpu->holders.count > 1 ||
	                    gpu->value[VALUE_BUSY] >= QUIET_PERCENT)) {
		PRINT(words, "%s (%d)%s", opener->name, opener->pid,
		      has_left ? ", which has gone" : "");
		put_remark(text, "Last opened by ", words);
	}
	if (gpu->value[VALUE_BUSY] >= QUIET_PERCENT)
		return;
	put_remark(text, "Held open by ", spell_holders(shown));
	if (gpu->keeper != BY_DRIVER)
		put_remark(text, "Kept awake by ", keeper_name(gpu->keeper));
}

static void
put_remarks(struct text *text, const struct shown *shown, bool in_full)
{
	const struct gpu *gpu = shown->gpu;

	put_remark(text, "Throttled: ", field_spell(VALUE_THROTTLE, shown));
	if (gpu->has_package_temp)
		put_remark(text, "",
		           "The temperature is the processor package's");
	put_wake(text, shown);
	put_remark(text, "", gpu->note);
	if (gpu->doubt.why) {
		char lead[NAME_SIZE + 8] = "An estimate: ";

		if (!isnan(gpu->at_most))
			PRINT(lead, "An estimate, at most %d%%: ",
			      (int)(gpu->at_most + 0.5));
		put_remark(text, lead, gpu->doubt.why);
		put_remark(text, "For an exact figure: ", gpu->doubt.cure);
	} else if (in_full && gpu->partial && !gpu->note[0]) {
		put_remark(text, "", "Only your own processes are counted");
	}
}

static void
put_lead(struct text *text, const struct shown *shown)
{
	size_t section;

	put_history(text, shown);
	section = next_section(text, text->length, false);
	put_engines(text, shown->gpu);
	put_usage(text, shown, VALUE_MEM);
	put_usage(text, shown, VALUE_POWER);
	section = next_section(text, section, false);
	put_sensors(text, shown, true);
	section = next_section(text, section, false);
	put_processes(text, shown->gpu, true);
	section = next_section(text, section, false);
	put_remarks(text, shown, true);
	next_section(text, section, true);
}

static void
put_total(struct text *text, const struct shown *shown)
{
	put_history(text, shown);
	text_put(text, GAP);
	put_usage(text, shown, VALUE_MEM);
	put_usage(text, shown, VALUE_POWER);
}

static void
put_compact(struct text *text, const struct shown *shown)
{
	put_engines(text, shown->gpu);
	put_usage(text, shown, VALUE_MEM);
	put_usage(text, shown, VALUE_POWER);
	put_sensors(text, shown, false);
	put_processes(text, shown->gpu, false);
	put_remarks(text, shown, false);
}

static void
put_device(struct text *text, const struct shown *shown, bool is_lead)
{
	if (text->length > strlen("<tt>")) {
		text_put(text, "\n<span alpha='20%'>");
		text_repeat(text, "─", COLUMNS);
		text_put(text, END "\n");
	}
	put_heading(text, shown);
	if (shown->gpu->state == STATE_ASLEEP)
		return;
	if (!is_lead)
		put_compact(text, shown);
	else if (shown->serial == TOTAL_SERIAL)
		put_total(text, shown);
	else
		put_lead(text, shown);
}

static void
put_built_in(struct text *text, const struct view *view)
{
	static const enum kind order[] = { KIND_DGPU, KIND_IGPU, KIND_NPU };

	text_put(text, "<tt>");
	if (view->lead->serial)
		put_device(text, view->lead, true);
	else if (!view->count)
		text_put(text, "<b>gpubar</b>");
	for (size_t k = 0; k < LENGTH(order); k++)
		for (size_t i = 0; i < view->count; i++)
			if (view->devices[i] != view->lead &&
			    view->devices[i]->gpu->is.kind == order[k])
				put_device(text, view->devices[i], false);
	put_remark(text, "", view->snapshot->note);
	text_put(text, "</tt>");
}

static void
put_users_own(struct text *text, const struct view *view,
              const struct format *format)
{
	for (size_t i = 0; i < view->count; i++) {
		size_t before = text->length;

		text_put(text, before ? "\n" : "");
		format_render(text, format, view->devices[i]);
		if (text->length == before + (before > 0))
			text_cut(text, before);
	}
	if (!format->count || !view->snapshot->note[0])
		return;
	text_put(text, text->length ? "\n<i>" : "<i>");
	escape_text(text, PANGO, view->snapshot->note);
	text_put(text, "</i>");
}

void
tooltip_render(struct text *text, const struct layout *layout)
{
	const struct view *view = &layout->view;

	if (layout->formats[TOOLTIP_FORMAT].tokens)
		put_users_own(text, view, &layout->formats[TOOLTIP_FORMAT]);
	else
		put_built_in(text, view);
}

#include "rows.h"
#include "outputs/scale.h"

#define LABEL_COLUMNS 9
#define GAUGE_COLUMNS 20
#define FIGURE_COLUMNS (COLUMNS - LABEL_COLUMNS - GAUGE_COLUMNS)
#define PAIR_COLUMNS 22 /* of the left one of two sensors */
#define NAME_COLUMNS 29
#define LOAD_COLUMNS 5
#define COMPACT_PROCESSES 2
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

void
rows_engines(struct text *text, const struct gpu *gpu)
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
		put_engine(text, classes[i].label, busiest[classes[i].value]);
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

void
rows_usage(struct text *text, const struct shown *shown, enum value value)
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

void
rows_sensors(struct text *text, const struct shown *shown)
{
	size_t left = 0; /* the columns that the row has so far */
	enum value value;

	for (unsigned i = 1; (value = sensor_at(i)) < VALUE_COUNT; i++) {
		enum type type = values[value].type;
		struct figure figure =
			spell("", shown->gpu->value[value], 0,
		              type == DEGREES || type == PERCENT ? "" : " ");

		if (!figure.length)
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

void
rows_processes(struct text *text, const struct gpu *gpu, bool in_full)
{
	size_t most = TOOLTIP_PROCESSES;

	if (!in_full && most > COMPACT_PROCESSES)
		most = COMPACT_PROCESSES;
	if (in_full && most && gpu->process_count) {
		text_put(text, "\n" DIM);
		escape_value(text, PANGO, "Process", -NAME_COLUMNS, SIZE_MAX);
		escape_value(text, PANGO, "Load", LOAD_COLUMNS, SIZE_MAX);
		escape_value(text, PANGO, memory_label(gpu),
		             COLUMNS - NAME_COLUMNS - LOAD_COLUMNS, SIZE_MAX);
		text_put(text, END);
	}
	for (size_t i = 0; i < gpu->process_count && i < most; i++)
		if (in_full || gpu->processes[i].busy >= VISIBLE_PERCENT)
			put_process(text, &gpu->processes[i]);
}

void
rows_table(struct text *text, const struct shown *shown, enum value table)
{
	static const char start[] = "<tt>";
	size_t before = text->length, length = strlen(start);

	/* The first row's newline is where the start ends. */
	text_add(text, start, length - 1);
	if (table == SHOW_ENGINES)
		rows_engines(text, shown->gpu);
	else
		rows_processes(text, shown->gpu, true);
	if (text->length < before + length) {
		text_cut(text, before);
		return;
	}
	text->data[before + length - 1] = start[length - 1];
	text_put(text, "</tt>");
}

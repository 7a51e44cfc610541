#include "outputs/scale.h"
#include "show.h"

static void
put_gauge(struct text *text, double percent, size_t width)
{
	size_t full = (size_t)(percent * (double)width / 100 + 0.5);

	text_repeat(text, BAR_FULL, full);
	text_repeat(text, BAR_EMPTY, width - full);
}

/* The lowest glyph is kept for 0%, so that a light load shows. */
static const char *
glyph(double percent)
{
	static const char *const glyphs[] = { GRAPH_GLYPHS };
	size_t above = LENGTH(glyphs) - 1;

	if (!(percent >= 0.5) || !above)
		return isnan(percent) ? " " : glyphs[0];
	return glyphs[1 + ((size_t)(percent + 0.5) * above - 1) / 100];
}

void
show_graph(struct text *text, const struct shown *shown, enum value value,
           size_t width)
{
	enum value scaled = value;
	double highest = 1;

	find_number(shown->gpu, &scaled);
	for (size_t age = 0; age < width; age++)
		highest = known_max(highest, find_earlier(shown, value, age));
	while (width--) {
		double number = find_earlier(shown, value, width);
		double percent = scale_percent(shown->gpu, scaled, number);

		/* With no known range, scale to the highest sample. */
		text_put(text, glyph(isnan(percent) ? 100 * number / highest
		                                    : percent));
	}
}

static void
put_number(struct text *text, const struct field *field, double number,
           enum value value)
{
	struct unit unit = field->unit
	                           ? *field->unit
	                           : find_unit(value, field->bare ? 0 : number);
	int width = field->width - (int)text->length;

	if (field->fahrenheit) {
		number = number * 9 / 5 + 32;
		unit.name = "°F";
	}
	number /= unit.size;
	/* A time is rounded down, as on a clock. */
	if (unit.type == SECONDS && field->precision <= 0)
		number = (double)(uint64_t)number;
	if (field->bare)
		unit.name = "";
	width = field->zeros ? width - (int)utf8_columns(unit.name) : 0;
	text_printf(text, "%0*.*f%s", width > 0 ? width : 0,
	            field->precision < 0 ? unit.decimals : field->precision,
	            half_up(number), unit.name);
}

static const char *
choose_text(const struct field *field, double number, double percent)
{
	const char *text = field->texts;

	if (field->shape == AS_RAMP)
		for (size_t i = 1;
		     i < field->size &&
		     percent * (double)field->size + 1e-9 >= 100 * (double)i;
		     i++)
			text = next_text(text);
	else
		for (size_t i = 1; i < field->size &&
		                   number >= step_start(field, next_text(text));
		     i += 2)
			text = next_text(next_text(text));
	return text;
}

/* Adds the value, not escaped; or for a ramp or steps, returns their text. */
static const char *
put_value(struct text *text, const struct field *field,
          const struct shown *shown)
{
	const struct gpu *gpu = shown->gpu;
	enum value value = field->value;
	double number = find_number(gpu, &value);
	double percent = field->shape == AS_GAUGE || field->shape == AS_RAMP
	                         ? scale_percent(gpu, value, number)
	                         : 0;

	if (isnan(number) || isnan(percent))
		return NULL;
	if (field->shape >= AS_RAMP)
		return choose_text(field, number, percent);
	/* ~ marks an estimate, but not by default in a script's bare load. */
	if (gpu->doubt.why &&
	    (field->marked ||
	     (values[value].type == LOAD && !field->bare && !field->shape)))
		text_put(text, "~");
	if (field->shape == AS_GRAPH)
		show_graph(text, shown, field->value, field->size);
	else if (field->shape == AS_GAUGE)
		put_gauge(text, percent, field->size);
	else if (field->value == VALUE_BUSY && !field->bare &&
	         gpu->state == STATE_ASLEEP)
		text_put(text, "off");
	else
		put_number(text, field, number, value);
	return NULL;
}

static void
add_to_list(struct text *list, const char *comma, const char *word)
{
	text_printf(list, "%s%s", list->length ? comma : "", word);
}

/* Adds the string, not escaped; nothing when it is unknown. */
static void
put_string(struct text *text, enum value value, const struct shown *shown)
{
	const struct gpu *gpu = shown->gpu;
	double number = value < VALUE_COUNT ? gpu->value[value] : 0;
	const struct process *found[2] = { NULL };
	const char *name;

	if (isnan(number))
		return;
	switch (value) {
	case VALUE_THROTTLE:
		for (unsigned bit = 0; throttle_names[bit]; bit++)
			if ((unsigned)number >> bit & 1)
				add_to_list(text, ",", throttle_names[bit]);
		break;
	case SHOW_HOLDERS:
		for (size_t at = 0; (name = next_holder(gpu, &at));)
			add_to_list(text, ", ", name);
		break;
	case SHOW_MEM_TOP:
		if (find_largest(&gpu->processes, found, 1))
			text_put(text, found[0]->name);
		break;
	/* clang-format off */
	case VALUE_PSTATE: text_printf(text, "P%.0f", number); break;
	case VALUE_ENGINE: text_put(text, gpu->engines[(size_t)number].name); break;
	case SHOW_TOP:     text_put(text, top_process(gpu) ? top_process(gpu)->name : ""); break;
	case SHOW_PIN:     text_put(text, shown->is_pinned ? PIN_MARK : ""); break;
	case SHOW_LABEL:   text_put(text, gpu->is.label); break;
	case SHOW_NAME:    text_put(text, gpu->is.name); break;
	case SHOW_VENDOR:  text_put(text, gpu->is.vendor ? gpu->is.vendor : ""); break;
	default:           text_put(text, gpu->is.driver);
		/* clang-format on */
	}
}

/* A text of the user's, in which markup stays markup. */
static void
put_literal(struct text *text, enum markup markup, const char *literal,
            int width)
{
	int blanks = abs(width) - (int)utf8_columns(literal);

	text_repeat(text, " ", blanks > 0 && width > 0 ? (size_t)blanks : 0);
	escape_literal(text, markup, literal);
	text_repeat(text, " ", blanks > 0 && width < 0 ? (size_t)blanks : 0);
}

static const char *
find_color(const struct field *field, const struct shown *shown)
{
	if (!field->colored)
		return "";
	return shown->style->colors[shown->gpu->state == STATE_ASLEEP
	                                    ? LEVEL_ASLEEP
	                                    : shown->levels[field->value]];
}

bool
show_field(struct text *text, enum markup markup, const struct field *field,
           const struct shown *shown)
{
	enum type type = values[field->value].type;
	struct text *scratch = shown->scratch;
	const char *literal = NULL, *color;

	text_cut(scratch, 0);
	if (type == STRING)
		put_string(scratch, field->value, shown);
	else if (type != TABLE)
		literal = put_value(scratch, field, shown);
	if (!literal && !scratch->length) {
		if (field->otherwise)
			put_literal(text, markup, field->otherwise,
			            field->width);
		else if (type != TABLE)
			escape_value(text, markup, "n/a", field->width,
			             SIZE_MAX);
		return field->otherwise;
	}
	color_start(text, markup, color = find_color(field, shown));
	if (literal)
		put_literal(text, markup, literal, field->width);
	else
		escape_value(text, markup, scratch->data, field->width,
		             type == STRING && field->precision >= 0
		                     ? (size_t)field->precision
		                     : SIZE_MAX);
	color_end(text, markup, color);
	return true;
}

const char *
show_value(enum value value, const struct shown *shown)
{
	struct field field = { value, .precision = -1 };

	text_cut(shown->scratch, 0);
	if (values[value].type == STRING)
		put_string(shown->scratch, value, shown);
	else
		put_value(shown->scratch, &field, shown);
	return text_string(shown->scratch);
}

const char *
show_holders(const struct shown *shown)
{
	const struct processes *holders = &shown->gpu->holders;

	text_cut(shown->scratch, 0);
	for (size_t i = 0; i < holders->count; i++) {
		if (shown->scratch->length > NOTE_SIZE) {
			text_put(shown->scratch, ", …");
			break;
		}
		text_printf(shown->scratch, "%s%s (%d)", i ? ", " : "",
		            holders->each[i].name, holders->each[i].pid);
	}
	return text_string(shown->scratch);
}

#include "field.h"
#include "scale.h"

/* clang-format off */
const struct unit units[] = {
	{ "MiB", BYTES, MIB, 0 }, { "GiB", BYTES, 1024 * MIB, 1 },
	{ "MHz", CLOCK, 1,   0 }, { "GHz", CLOCK, 1000,       1 },
	{ 0 },
};
/* clang-format on */

const struct unit *
unit_for_bytes(double bytes)
{
	return &units[bytes >= 1023.5 * MIB];
}

static void
put_gauge(struct text *text, double percent, size_t width)
{
	size_t full = (size_t)(percent * (double)width / 100 + 0.5);

	text_repeat(text, BAR_FULL, full);
	text_repeat(text, BAR_EMPTY, width - full);
}

/* The lowest glyph is kept for nothing at all, so that light load shows. */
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
put_graph(struct text *text, const struct shown *shown, enum value value,
          size_t width)
{
	const float *history =
		shown->tracks[value]->history + MAX_WIDTH - width;
	double highest = 1;

	find_number(shown->gpu, &value);
	if (!isnan(scale_percent(shown->gpu, value, 0))) {
		for (size_t i = 0; i < width; i++)
			text_put(text, glyph(scale_percent(shown->gpu, value,
			                                   history[i])));
		return;
	}
	/* With no range, the shape still tells how it has changed. */
	for (size_t i = 0; i < width; i++)
		highest = known_max(highest, history[i]);
	for (size_t i = 0; i < width; i++)
		text_put(text, glyph(100 * history[i] / highest));
}

static void
put_number(struct text *text, const struct field *field, double number,
           enum value value)
{
	struct unit unit = { value_unit(value), .size = 1 };

	if (field->unit)
		unit = *field->unit;
	else if (values[value].type ==
	         BYTES) /* a bare number is always in MiB */
		unit = *unit_for_bytes(field->bare ? 0 : number);
	if (field->fahrenheit) {
		number = number * 9 / 5 + 32;
		unit.name = "°F";
	}
	text_number(text, number / unit.size,
	            field->precision < 0 ? unit.decimals : field->precision);
	text_put(text, field->bare ? "" : unit.name);
}

/* Adds the value, not escaped, or returns the text of its ramp. */
static const char *
put_value(struct text *text, const struct field *field,
          const struct shown *shown)
{
	const struct gpu *gpu = shown->gpu;
	const char *step = field->ramp;
	enum value value = field->value;
	double number = find_number(gpu, &value);
	double percent = field->shape ? scale_percent(gpu, value, number) : 0;

	if (isnan(number) || (isnan(percent) && field->shape != AS_GRAPH))
		return NULL;
	if (field->shape == AS_RAMP) {
		for (size_t i = 1;
		     i < field->size &&
		     percent * (double)field->size + 1e-9 >= 100 * (double)i;
		     i++)
			step += strlen(step) + 1;
		return step;
	}
	if (field->marked && gpu->doubt.why)
		text_put(text, "~");
	if (field->shape == AS_GRAPH)
		put_graph(text, shown, field->value, field->size);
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
put_reasons(struct text *text, double reasons)
{
	const char *comma = "";

	for (unsigned bit = 0; reasons > 0 && throttle_name(bit); bit++) {
		if ((unsigned)reasons >> bit & 1) {
			text_put(text, comma);
			text_put(text, throttle_name(bit));
			comma = ",";
		}
	}
}

/* Adds the string, not escaped; nothing when it is unknown. */
static void
put_string(struct text *text, enum value value, const struct gpu *gpu)
{
	double number = value < VALUE_COUNT ? gpu->value[value] : 0;

	if (isnan(number))
		return;
	switch (value) {
	case VALUE_PSTATE:
		text_put(text, "P");
		text_number(text, number, 0);
		break;
	/* clang-format off */
	case VALUE_ENGINE:   text_put(text, gpu->engines[(size_t)number].name); break;
	case VALUE_THROTTLE: put_reasons(text, number); break;
	case SHOW_TOP:       text_put(text, top_process(gpu) ? gpu->processes->name : ""); break;
	case SHOW_LABEL:     text_put(text, gpu->is.label); break;
	case SHOW_NAME:      text_put(text, gpu->is.name); break;
	case SHOW_VENDOR:    text_put(text, gpu->is.vendor ? gpu->is.vendor : ""); break;
	default:             text_put(text, gpu->is.driver);
		/* clang-format on */
	}
}

/* A text of the user's, in which markup stays markup. */
static void
put_literal(struct text *text, enum markup markup, const char *literal,
            int width)
{
	size_t used = utf8_columns(literal);

	text_pad(text, width > 0 ? (size_t)width : 0, used);
	escape_literal(text, markup, literal);
	text_pad(text, width < 0 ? (size_t)-width : 0, used);
}

static const char *
find_color(const struct field *field, const struct shown *shown)
{
	if (!field->colored)
		return "";
	return shown->style
	        ->colors[shown->gpu->state == STATE_ASLEEP
	                         ? LEVEL_ASLEEP
	                         : shown->tracks[field->value]->level];
}

bool
field_render(struct text *text, struct text *room, enum markup markup,
             const struct field *field, const struct shown *shown)
{
	enum type type = values[field->value].type;
	const char *literal = NULL, *color;
	size_t before = text->length;

	text_cut(room, 0);
	if (type == TABLE)
		field->put_table(text, shown, field->value);
	else if (type == STRING)
		put_string(room, field->value, shown->gpu);
	else
		literal = put_value(room, field, shown);
	if (text->length > before)
		return true;
	if (!literal && !room->length) {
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
		escape_value(text, markup, room->data, field->width,
		             type == STRING && field->precision >= 0
		                     ? (size_t)field->precision
		                     : SIZE_MAX);
	color_end(text, markup, color);
	return true;
}

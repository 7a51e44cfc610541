#include <strings.h>

#include "outputs/scale.h"
#include "field.h"

#define MAX_DECIMALS 6
#define LAST_CODE 0x10ffff
#define QUOTED 40 /* bytes of a mistake that are quoted back */

/* clang-format off */
static const struct unit units[] = {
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

/* Parsing. */

/* Moves past a \uXXXX or \UXXXXXXXX and gives its code; or else UINT32_MAX. */
static uint32_t
take_code(const char **at)
{
	char digits[9];
	size_t length;

	if (**at != '\\' || ((*at)[1] != 'u' && (*at)[1] != 'U') ||
	    (length = strspn(*at + 2, "0123456789abcdefABCDEF")) < 4)
		return UINT32_MAX;
	length = (size_t)at_most((*at)[1] == 'u' ? 4 : 8, (double)length);
	copy_string(digits, length + 1, *at + 2);
	*at += 2 + length;
	return (uint32_t)at_most(LAST_CODE + 1,
	                         (double)strtoul(digits, NULL, 16));
}

static char *
put_utf8(char *to, uint32_t code)
{
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*to++ = (char)(more ? 0xff80U >> more | code >> 6 * more : code);
	while (more--)
		*to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
	return to;
}

bool
parse_escapes(char *text, struct dialect dialect, char fault[FAULT_SIZE])
{
	char *to = text;

	for (const char *at = text; *at;) {
		uint32_t code = take_code(&at), low;

		if (code == UINT32_MAX && *at == '\\' &&
		    (at[1] == 'n' || at[1] == 't')) {
			code = at[1] == 'n' ? '\n' : '\t';
			at += 2;
		} else if (code == UINT32_MAX) {
			*to++ = *at++;
			continue;
		}
		/* As in JSON, a pair stands for a character above U+FFFF. */
		if (code >> 10 == 0xd800 >> 10 &&
		    (low = take_code(&at)) >> 10 == 0xdc00 >> 10)
			code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
		if (code > LAST_CODE)
			return COMPLAIN(
				"there is no character above \\U0010ffff");
		if (code == '\n' && !dialect.takes_newlines)
			return COMPLAIN(
				"this bar shows one line, so it cannot take \\n");
		if ((code < ' ' && code != '\n' && code != '\t') ||
		    code >> 11 == 0xd800 >> 11)
			return COMPLAIN(
				"\\u%04x is a control character, or half of a pair",
				code);
		to = put_utf8(to, code);
	}
	*to = '\0';
	return true;
}

size_t
span_outside_braces(const char *text, const char *stops)
{
	size_t length = 0;

	for (size_t depth = 0;
	     text[length] && (depth || !strchr(stops, text[length]));
	     length++) {
		depth += text[length] == '{';
		depth -= text[length] == '}' && depth;
	}
	return length;
}

/* Like strsep, but a bar's tag stays whole. */
static char *
cut_at(char **rest, const char *stop)
{
	char *start = *rest, *end = start + span_outside_braces(start, stop);

	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return start;
}

static bool
parse_size(const char **at, int *size)
{
	uint64_t number;

	if (!parse_u64(at, &number) || number > MAX_WIDTH)
		return false;
	*size = (int)number;
	return true;
}

/* What follows the colon: [-][0][width][.precision][n][F][~] */
static bool
parse_modifiers(struct field *field, const char *at)
{
	enum type type = values[field->value].type;
	bool is_left = *at == '-';

	at += is_left;
	field->zeros = *at == '0' && !is_left && type < STRING;
	if (*at >= '0' && *at <= '9' && !parse_size(&at, &field->width))
		return false;
	if (is_left)
		field->width = -field->width;
	if (*at == '.' && (at++, !parse_size(&at, &field->precision)))
		return false;
	for (; *at && type < STRING; at++) {
		if (*at == 'n')
			field->bare = true;
		else if (*at == 'F' && type == DEGREES)
			field->fahrenheit = true;
		else if (*at == '~' && type == LOAD)
			field->marked = true;
		else
			return false;
	}
	return !*at &&
	       (type == STRING ||
	        field->precision <= (type < STRING ? MAX_DECIMALS : -1));
}

static bool
parse_texts(struct field *field, char *rest, struct dialect dialect,
            char *fault)
{
	char *to = rest;

	field->texts = rest;
	for (field->size = 0; rest; field->size++) {
		char *step = cut_at(&rest, ",");

		if (!parse_escapes(step, dialect, fault))
			return false;
		memmove(to, step, strlen(step) + 1);
		to += strlen(to) + 1;
	}
	return true;
}

/* AS_TEXT if the filter is no shape. */
static enum shape
find_shape(const char *name)
{
	static const char *const names[] = { [AS_GAUGE] = "bar",
		                             [AS_GRAPH] = "graph",
		                             [AS_RAMP] = "ramp",
		                             [AS_STEPS] = "steps" };
	enum shape shape = AS_STEPS;

	while (shape && strcasecmp(name, names[shape]) != 0)
		shape--;
	return shape;
}

/* The last row if there is none of that name. */
static const struct unit *
find_unit(const char *name)
{
	const struct unit *unit = units;

	while (unit->name && strcasecmp(name, unit->name) != 0)
		unit++;
	return unit;
}

/* Returns what is wrong with the filter, or NULL. */
static const char *
parse_shape(struct field *field, enum shape shape, const char *argument)
{
	int size = GAUGE_WIDTH;

	if (field->shape)
		return "comes after another shape";
	field->shape = shape;
	if (shape >= AS_RAMP)
		return argument && *argument ? NULL : "needs its texts";
	if (argument && (!parse_size(&argument, &size) || *argument || !size))
		return "takes a length from 1 to 100";
	field->size = (size_t)size;
	return NULL;
}

/* Returns what is wrong with the filter, or NULL. */
static const char *
apply_filter(struct field *field, const char *name, const char *argument)
{
	enum type type = values[field->value].type;
	const struct unit *unit = find_unit(name);
	enum shape shape = find_shape(name);
	bool is_color =
		!strcasecmp(name, "color") || !strcasecmp(name, "colour");

	if (!strcasecmp(name, "or"))
		return (field->otherwise = argument)
		               ? NULL
		               : "needs a colon and its text";
	if (!shape && !is_color && !unit->name)
		return "is unknown";
	if (type == STRING || type == TABLE)
		return "is for numbers";
	if (shape)
		return parse_shape(field, shape, argument);
	if (argument)
		return "takes nothing after it";
	if (is_color) {
		field->colored = true;
		return NULL;
	}
	field->unit = unit;
	return unit->type == type ? NULL : "is a unit of something else";
}

static bool
parse_filter(struct field *field, char *argument, struct dialect dialect,
             char *fault)
{
	char *name = trim(strsep(&argument, ":"));
	const char *wrong = apply_filter(field, name, argument);

	if (wrong)
		return COMPLAIN(
			"the filter '%.*s' of {%s} %s; there are " FILTERS,
			QUOTED, name, values[field->value].name, wrong);
	if (find_shape(name) >= AS_RAMP)
		return parse_texts(field, argument, dialect, fault);
	return !argument || parse_escapes(argument, dialect, fault);
}

static const char *
next_text(const char *text)
{
	return text + strlen(text) + 1;
}

/*
 * The least value that is printed as this number of a step, which is in the
 * field's unit unless it names another. UNKNOWN if it is no such number.
 */
static double
step_start(const struct field *field, const char *text)
{
	const struct unit *unit = field->unit, *named;
	enum type type = values[field->value].type;
	char *end, name[NAME_SIZE];
	double number = strtod(text, &end), slack = 0.5;
	const char *own = field->fahrenheit ? "°F" : value_unit(field->value),
		   *given;

	COPY_STRING(name, end);
	given = trim(name);
	named = find_unit(given);
	if (named->name && named->type == type)
		unit = named;
	else if (*given && !strcasestr(own, given))
		return UNKNOWN;
	if (end == text || !(fabs(number) < 1e15))
		return UNKNOWN;
	/* The printed unit varies with the value, so a bare number is in MiB.
	 */
	if (!unit && type == BYTES)
		unit = unit_for_bytes(0);
	for (int i = field->precision >= 0 ? field->precision
	             : unit                ? unit->decimals
	                                   : 0;
	     i > 0; i--)
		slack /= 10;
	number -= strchr(text, '.') ? 0 : slack;
	return field->fahrenheit ? (number - 32) * 5 / 9
	                         : number * (unit ? unit->size : 1);
}

static bool
check_steps(const struct field *field, char *fault)
{
	const char *text = next_text(field->texts);
	double last = -INFINITY;

	for (size_t i = 1; i < field->size; i += 2) {
		double start = step_start(field, text);

		if (!(start > last) || i + 1 == field->size)
			return COMPLAIN(
				"the steps of {%s} go wrong at '%.*s'; they are texts with rising numbers between them, as in steps:cool,45,warm,80,hot",
				values[field->value].name, QUOTED, text);
		last = start;
		text = next_text(next_text(text));
	}
	return true;
}

static bool
refuse_name(const char *name, struct dialect dialect, char *fault)
{
	print_at(fault, FAULT_SIZE, 0, "unknown placeholder {%.*s}; there are",
	         QUOTED, name);
	for (const struct value_row *row = values; row < values + ROW_COUNT;
	     row++)
		if (row->name && (row->type != TABLE || dialect.put_table))
			print_at(fault, FAULT_SIZE, strlen(fault), " {%s}",
			         row->name);
	return false;
}

bool
field_parse(struct field *field, char *text, struct dialect dialect,
            char fault[FAULT_SIZE])
{
	char *modifiers = cut_at(&text, "|");
	const char *name;
	enum type type;

	if (text)
		modifiers = trim(modifiers);
	name = strsep(&modifiers, ":");
	*field = (struct field){ value_find(name, strlen(name)),
		                 .precision = -1 };
	if (field->value == ROW_COUNT)
		return refuse_name(name, dialect, fault);
	type = values[field->value].type;
	if (type == TABLE && !(field->put_table = dialect.put_table))
		return COMPLAIN(
			"{%s} is a table, so it fits only in waybar's tooltip (-t)",
			name);
	if (modifiers && !parse_modifiers(field, modifiers))
		return COMPLAIN(
			"cannot use {%s:%.*s}; after the colon come a width up to %d, "
			".N for up to %d decimals or a text's length, n for a bare "
			"number, F for a temperature, and ~ for {busy} or another load",
			name, QUOTED, modifiers, MAX_WIDTH, MAX_DECIMALS);
	if (type == GRAPH || type == GAUGE) {
		field->shape = type == GRAPH ? AS_GRAPH : AS_GAUGE;
		field->size =
			field->width ? (size_t)abs(field->width) : GAUGE_WIDTH;
	}
	while (text)
		if (!parse_filter(field, cut_at(&text, "|"), dialect, fault))
			return false;
	if (type == GRAPH || type == GAUGE)
		field->value = VALUE_BUSY;
	return field->shape != AS_STEPS || check_steps(field, fault);
}

/* Printing. */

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

static struct unit
unit_for_seconds(double seconds)
{
	if (seconds < 60)
		return (struct unit){ "s", SECONDS, 1, 0 };
	return seconds < 3600 ? (struct unit){ "m", SECONDS, 60, 0 }
	                      : (struct unit){ "h", SECONDS, 3600, 0 };
}

static void
put_number(struct text *text, const struct field *field, double number,
           enum value value)
{
	struct unit unit = { value_unit(value), .size = 1 };
	char room[NUMBER_ROOM];
	const char *digits;

	if (field->unit)
		unit = *field->unit;
	else if (values[value].type == BYTES)
		unit = *unit_for_bytes(field->bare ? 0 : number);
	else if (values[value].type == SECONDS && !field->bare)
		unit = unit_for_seconds(number);
	if (field->fahrenheit) {
		number = number * 9 / 5 + 32;
		unit.name = "°F";
	}
	number /= unit.size;
	/* A time is cut short, as on a clock. */
	if (unit.type == SECONDS && field->precision <= 0)
		number = (double)(uint64_t)number;
	if (field->bare)
		unit.name = "";
	digits = spell_number(room, number,
	                      field->precision < 0 ? unit.decimals
	                                           : field->precision);
	if (field->zeros)
		text_repeat(
			text, "0",
			(size_t)known_max(
				0,
				field->width -
					(double)(text->length + strlen(digits) +
		                                 utf8_columns(unit.name))));
	text_put(text, digits);
	text_put(text, unit.name);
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

/* Adds the value, not escaped, or returns the text that stands for it. */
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
put_name(struct text *text, const struct process *process)
{
	text_put(text, process ? process->name : "");
}

static void
put_largest(struct text *text, const struct gpu *gpu)
{
	const struct process *largest[2];

	if (find_largest(&gpu->processes, largest, 1))
		put_name(text, largest[0]);
}

static void
put_holders(struct text *text, const struct gpu *gpu)
{
	const char *name;

	for (size_t at = 0; (name = next_holder(gpu, &at));) {
		text_put(text, text->length ? ", " : "");
		text_put(text, name);
	}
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
put_string(struct text *text, enum value value, const struct shown *shown)
{
	const struct gpu *gpu = shown->gpu;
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
	case SHOW_TOP:       put_name(text, top_process(gpu)); break;
	case SHOW_MEM_TOP:   put_largest(text, gpu); break;
	case SHOW_HOLDERS:   put_holders(text, gpu); break;
	case SHOW_PIN:       text_put(text, shown->is_pinned ? PIN_MARK : ""); break;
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
field_render(struct text *text, enum markup markup, const struct field *field,
             const struct shown *shown)
{
	enum type type = values[field->value].type;
	struct text *room = shown->room;
	const char *literal = NULL, *color;
	size_t before = text->length;

	text_cut(room, 0);
	if (type == TABLE)
		field->put_table(text, shown, field->value);
	else if (type == STRING)
		put_string(room, field->value, shown);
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

const char *
field_spell(enum value value, const struct shown *shown)
{
	struct field field = { value, .precision = -1,
		               .marked = values[value].type == LOAD };

	text_cut(shown->room, 0);
	if (values[value].type == STRING)
		put_string(shown->room, value, shown);
	else
		put_value(shown->room, &field, shown);
	return text_string(shown->room);
}

const char *
spell_holders(const struct shown *shown)
{
	const struct processes *holders = &shown->gpu->holders;
	char entry[PROGRAM_SIZE + 20];

	text_cut(shown->room, 0);
	for (size_t i = 0; i < holders->count; i++) {
		if (shown->room->length > NOTE_SIZE) {
			text_put(shown->room, ", …");
			break;
		}
		PRINT(entry, "%s%s (%d)", i ? ", " : "", holders->each[i].name,
		      holders->each[i].pid);
		text_put(shown->room, entry);
	}
	return text_string(shown->room);
}

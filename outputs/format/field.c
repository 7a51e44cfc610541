#include <strings.h>

#include "field.h"

#define MAX_DECIMALS 6
#define QUOTED 40 /* bytes of a mistake that are quoted back */

/* clang-format off */
static const struct unit units[] = {
	{ "MiB", BYTES, MIB, 0 }, { "GiB", BYTES, 1024 * MIB, 1 },
	{ "MHz", CLOCK, 1,   0 }, { "GHz", CLOCK, 1000,       1 },
	{ 0 },
};
/* clang-format on */

struct unit
find_unit(enum value value, double number)
{
	if (values[value].type == BYTES)
		return units[number >= 1023.5 * MIB];
	if (values[value].type == SECONDS && number >= 60)
		return number < 3600 ? (struct unit){ "m", SECONDS, 60, 0 }
		                     : (struct unit){ "h", SECONDS, 3600, 0 };
	return (struct unit){ value_unit(value), values[value].type, 1, 0 };
}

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

bool
parse_escapes(char *text, struct dialect dialect)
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
		/* As in JSON, a surrogate pair is a character above U+FFFF. */
		if (code >> 10 == 0xd800 >> 10 &&
		    (low = take_code(&at)) >> 10 == 0xdc00 >> 10)
			code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
		if (code > LAST_CODE)
			return REFUSE(
				"there is no character above \\U0010ffff");
		if (code == '\n' && !dialect.takes_newlines)
			return REFUSE(
				"this bar shows one line, so it cannot take \\n");
		if ((code < ' ' && code != '\n' && code != '\t') ||
		    code >> 11 == 0xd800 >> 11)
			return REFUSE(
				"\\u%04x is a control character, or half of a pair",
				code);
		to += utf8_encode(to, code);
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
parse_texts(struct field *field, char *rest, struct dialect dialect)
{
	char *to = rest;

	field->texts = rest;
	for (field->size = 0; rest; field->size++) {
		char *step = cut_at(&rest, ",");

		if (!parse_escapes(step, dialect))
			return false;
		memmove(to, step, strlen(step) + 1);
		to += strlen(to) + 1;
	}
	return true;
}

/* The unit of that name, or else the last row, whose name is NULL. */
static const struct unit *
unit_named(const char *name)
{
	const struct unit *unit = units;

	while (unit->name && strcasecmp(name, unit->name) != 0)
		unit++;
	return unit;
}

/* Returns what is wrong with the filter, or NULL. */
static const char *
apply_filter(struct field *field, const char *name, enum shape shape,
             const char *argument)
{
	enum type type = values[field->value].type;
	const struct unit *unit = unit_named(name);
	bool is_color =
		!strcasecmp(name, "color") || !strcasecmp(name, "colour");
	int size = GAUGE_WIDTH;

	if (!strcasecmp(name, "or"))
		return (field->otherwise = argument)
		               ? NULL
		               : "needs a colon and its text";
	if (!shape && !is_color && !unit->name)
		return "is unknown";
	if (type == STRING || type == TABLE)
		return "is for numbers";
	if (unit->name && unit->type != type)
		return "is a unit of something else";
	if (!shape) {
		field->colored |= is_color;
		field->unit = is_color ? field->unit : unit;
		return argument ? "takes nothing after it" : NULL;
	}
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

static bool
parse_filter(struct field *field, char *argument, struct dialect dialect)
{
	static const char *const shapes[] = {
		[AS_GAUGE] = "bar", "graph", "ramp", "steps"
	};
	const char *name = trim(strsep(&argument, ":")), *wrong;
	enum shape shape = AS_STEPS;

	while (shape && strcasecmp(name, shapes[shape]) != 0)
		shape--;
	if ((wrong = apply_filter(field, name, shape, argument)))
		return REFUSE(
			"the filter '%.*s' of {%s} %s; there are " FILTERS,
			QUOTED, name, values[field->value].name, wrong);
	if (shape >= AS_RAMP)
		return parse_texts(field, argument, dialect);
	return !argument || parse_escapes(argument, dialect);
}

/* A step's number is in the field's unit, unless it names another. */
double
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
	named = unit_named(given);
	if (named->name && named->type == type)
		unit = named;
	else if (*given && !strcasestr(own, given))
		return UNKNOWN;
	if (end == text || !(fabs(number) < 1e15))
		return UNKNOWN;
	/* The printed unit varies, so a bare number is in MiB. */
	if (!unit && type == BYTES)
		unit = units;
	for (int i = field->precision >= 0 ? field->precision
	             : unit                ? unit->decimals
	                                   : 0;
	     i > 0; i--)
		slack /= 10;
	/* A whole number's step starts where a value is rounded up to it. */
	number -= strchr(text, '.') ? 0 : slack;
	return field->fahrenheit ? (number - 32) * 5 / 9
	                         : number * (unit ? unit->size : 1);
}

static bool
check_steps(const struct field *field)
{
	const char *text = next_text(field->texts);
	double last = -INFINITY;

	for (size_t i = 1; i < field->size; i += 2) {
		double start = step_start(field, text);

		if (!(start > last) || i + 1 == field->size)
			return REFUSE(
				"the steps of {%s} go wrong at '%.*s'; they are texts with rising numbers between them, as in steps:cool,45,warm,80,hot",
				values[field->value].name, QUOTED, text);
		last = start;
		text = next_text(next_text(text));
	}
	return true;
}

static bool
refuse_name(const char *name, struct dialect dialect)
{
	char known[FAULT_SIZE] = "";

	for (const struct value_row *row = values; row < values + ROW_COUNT;
	     row++)
		if (row->name && (row->type != TABLE || dialect.takes_newlines))
			APPEND(known, " {%s}", row->name);
	return REFUSE("unknown placeholder {%.*s}; there are%s", QUOTED, name,
	              known);
}

bool
field_parse(struct field *field, char *text, struct dialect dialect)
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
		return refuse_name(name, dialect);
	type = values[field->value].type;
	if (type == TABLE && !dialect.takes_newlines)
		return REFUSE("{%s} has several lines, and this bar shows one",
		              name);
	if (modifiers && !parse_modifiers(field, modifiers))
		return REFUSE(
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
		if (!parse_filter(field, cut_at(&text, "|"), dialect))
			return false;
	if (type == GRAPH || type == GAUGE)
		field->value = VALUE_BUSY;
	return field->shape != AS_STEPS || check_steps(field);
}

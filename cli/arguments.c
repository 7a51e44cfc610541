#include <inttypes.h>
#include <strings.h>

#include "outputs/format/field.h"
#include "arguments.h"

#define SHORTEST_INTERVAL_NS (50 * MS)
#define LONGEST_INTERVAL_NS (3600 * SECOND)

/* clang-format off */
static const struct {
	const char *name;
	uint64_t ns;
} time_units[] = {
	{ "", SECOND }, { "s", SECOND }, { "sec", SECOND }, { "ms", MS },
	{ "m", 60 * SECOND }, { "min", 60 * SECOND }, { "h", 3600 * SECOND },
};

static const struct measure {
	const char *what, *units[6];
	double most;
} percentage = { "a percentage from 0 to 100",     { "", "%" }, 100 },
  celsius    = { "a temperature from 0 to 150 °C", { "", "C", "°", "°C", "℃" }, 150 },
  watts      = { "a power from 0 to 2500 W",       { "", "W" }, 2500 };

static const struct {
	const char *name;
	enum value value;
	const struct measure *measure;
} limited[] = {
	{ "busy",          VALUE_BUSY,        &percentage },
	{ "temp",          VALUE_TEMP,        &celsius },
	{ "mem",           VALUE_MEM_PERCENT, &percentage },
	{ "mem_pct",       VALUE_MEM_PERCENT, &percentage },
	{ "temp_junction", VALUE_JUNCTION,    &celsius },
	{ "temp_mem",      VALUE_MEM_TEMP,    &celsius },
	{ "power",         VALUE_POWER,       &watts },
};

/* CSS's colour names. The bars do not agree on names, so they get digits. */
static const char *const named_colors[][2] = {
	{ "black", "000" },     { "white", "fff" },     { "gray", "808080" },  { "grey", "808080" },
	{ "silver", "c0c0c0" }, { "red", "f00" },       { "maroon", "800000" }, { "orange", "ffa500" },
	{ "gold", "ffd700" },   { "yellow", "ff0" },    { "olive", "808000" }, { "lime", "0f0" },
	{ "green", "008000" },  { "teal", "008080" },   { "cyan", "0ff" },     { "aqua", "0ff" },
	{ "blue", "00f" },      { "navy", "000080" },   { "purple", "800080" }, { "magenta", "f0f" },
	{ "fuchsia", "f0f" },   { "pink", "ffc0cb" },   { "brown", "a52a2a" }, { "none", "" },
};
/* clang-format on */

bool
parse_choice(const char *word, const char *const *names, size_t *place)
{
	char known[NOTE_SIZE] = "";

	for (*place = 0; names[*place]; ++*place) {
		if (!strcasecmp(word, names[*place]))
			return true;
		APPEND(known, "%s%s", *place ? ", " : "", names[*place]);
	}
	return REFUSE("'%s' is not one of %s", word, known);
}

/* Digits with a point or a comma, and any blanks after; UNKNOWN if none. */
static double
parse_decimal(const char **text)
{
	const char *start = *text + strspn(*text, " ");
	char digits[64], *end;
	double number;

	PRINT(digits, "%.*s", (int)strspn(start, "0123456789.,"), start);
	if ((end = strchr(digits, ',')))
		*end = '.';
	number = strtod(digits, &end);
	*text = start + (end - digits) + strspn(start + (end - digits), " ");
	return end > digits ? number : UNKNOWN;
}

bool
parse_interval(const char *text, uint64_t *interval_ns)
{
	const char *unit = text;
	double number = parse_decimal(&unit), ns = UNKNOWN;

	for (size_t i = 0; i < LENGTH(time_units); i++)
		if (!strcasecmp(unit, time_units[i].name))
			ns = number * (double)time_units[i].ns + 0.5;
	if (isnan(ns))
		return REFUSE("'%s' is not a time such as 2, 0.5, 500ms or 1m",
		              text);
	if (!*unit && number > 60)
		return REFUSE("'%s' is ambiguous: write %.15gms or %.15gs",
		              text, number, number);
	if (ns < (double)SHORTEST_INTERVAL_NS ||
	    ns >= (double)LONGEST_INTERVAL_NS + 1)
		return REFUSE("'%s' is not from 50ms to 1h", text);
	*interval_ns = (uint64_t)ns;
	return true;
}

bool
parse_whole(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
	const char *rest = text;
	uint64_t parsed;

	if (parse_u64(&rest, &parsed) && !*rest && parsed >= least &&
	    parsed <= most) {
		*number = parsed;
		return true;
	}
	return most == UINT64_MAX
	               ? REFUSE("'%s' is not a whole number above 0", text)
	               : REFUSE("'%s' is not a whole number from %" PRIu64
	                        " to %" PRIu64,
	                        text, least, most);
}

/* The next item of a list with commas, or NULL. Empty items are skipped. */
static char *
next_item(char **list)
{
	while (*list) {
		char *item = trim(strsep(list, ","));

		if (*item)
			return item;
	}
	return NULL;
}

static bool
parse_measure(const char *text, const struct measure *measure, double *number)
{
	const char *unit = text;

	*number = parse_decimal(&unit);
	for (size_t i = 0; *number <= measure->most && measure->units[i]; i++)
		if (!strcasecmp(unit, measure->units[i]))
			return true;
	return REFUSE("'%s' is not %s", text, measure->what);
}

bool
parse_limits(struct style *style, char *list, bool are_critical)
{
	const char *names[LENGTH(limited) + 1] = { 0 };
	uint64_t given = 0;

	for (size_t i = 0; i < LENGTH(limited); i++)
		names[i] = limited[i].name;
	for (char *item; (item = next_item(&list));) {
		const char *name =
			strchr(item, '=') ? trim(strsep(&item, "=")) : "busy";
		struct limits *limits;
		size_t at;

		if (!parse_choice(name, names, &at))
			return false;
		if (given & WANT(limited[at].value))
			return REFUSE(
				"%s is given twice (a decimal takes a point here)",
				names[at]);
		given |= WANT(limited[at].value);
		limits = &style->limits[limited[at].value];
		if (!parse_measure(trim(item), limited[at].measure,
		                   are_critical ? &limits->critical
		                                : &limits->warning))
			return false;
	}
	return given || REFUSE("no limit is given");
}

static bool
parse_color(char color[COLOR_SIZE], const char *text)
{
	const char *digits = text + (*text == '#');
	size_t length, repeats;

	for (size_t i = 0; i < LENGTH(named_colors); i++)
		if (!strcasecmp(text, named_colors[i][0]))
			digits = named_colors[i][1];
	length = strlen(digits);
	repeats = length == 3 || length == 4 ? 2 : 1;
	if ((length && length * repeats != 6 && length * repeats != 8) ||
	    strspn(digits, "0123456789abcdefABCDEF") != length)
		return REFUSE(
			"'%s' is not a colour such as #ffaa00, #ffaa0080 or orange",
			text);
	memset(color, 0, COLOR_SIZE);
	color[0] = length ? '#' : '\0';
	/* ORing in a space gives lower case, since tmux expands #D and #F. */
	for (size_t i = 0; i < length * repeats; i++)
		color[i + 1] = (char)(digits[i / repeats] | ' ');
	return true;
}

bool
parse_colors(struct style *style, char *list)
{
	for (char *color; (color = next_item(&list));) {
		char *name = strsep(&color, "=");
		size_t level;

		if (!color)
			return REFUSE("'%s' is not CLASS=#rrggbb", name);
		if (!parse_choice(trim(name), level_names, &level) ||
		    !parse_color(style->colors[level], trim(color)))
			return false;
	}
	return true;
}

bool
parse_devices(struct request *request, char *list)
{
	size_t before = request->selector_count;

	for (const char *name; (name = next_item(&list));) {
		if (request->selector_count == MAX_DEVICES)
			return REFUSE("more than %d devices", MAX_DEVICES);
		request->selectors[request->selector_count++] = name;
	}
	return request->selector_count > before || REFUSE("the name is empty");
}

bool
parse_percentage(struct style *style, char *name)
{
	const char *names[ROW_COUNT] = { 0 };
	size_t count = 0, at;

	for (const struct value_row *row = values; row < values + ROW_COUNT;
	     row++)
		if (row->name && row->type < STRING)
			names[count++] = row->name;
	name += *name == '{';
	name[strcspn(name, "}")] = '\0';
	if (!parse_choice(name, names, &at))
		return false;
	style->percentage = value_find(names[at], strlen(names[at]));
	return true;
}

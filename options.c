#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "backends/sources/table.h"
#include "options.h"
#include "outputs/table.h"

#define MAX_NAMES 32 /* of outputs, or of sources */
#define SHORTEST_INTERVAL_NS (50 * MS)
#define LONGEST_INTERVAL_NS (3600 * SECOND)

enum { IDLE = UCHAR_MAX + 1, ASLEEP, COLOR, EVERY, MERGE, PROC, REPORT };

/* clang-format off */
static const struct flag {
	int code;
	const char *name, *argument, *help;
} flags[] = {
	{ 'o',    "output",        "NAME",   "which bar to print for: see below" },
	{ 'i',    "interval",      "TIME",   "between samples: 2, 0.5, 500ms, 1m" },
	{ '1',    "once",          NULL,     "print one line and exit" },
	{ 'n',    "count",         "N",      "exit after N samples" },
	{ 'd',    "device",        "DEVICE", "00:02.0, card1, a driver, igpu, dgpu or npu" },
	{ 'a',    "all",           NULL,     "show every device, not just the busiest" },
	{ 'f',    "format",        "FORMAT", "such as '{label} {busy}{? {temp}?}'" },
	{ 'F',    "alt-format",    "FORMAT", "the format after a click or SIGUSR1" },
	{ 't',    "tooltip",       "FORMAT", "waybar's tooltip, for each device" },
	{ IDLE,   "format-idle",   "FORMAT", "the format under 1% load; '' hides" },
	{ ASLEEP, "format-asleep", "FORMAT", "the format while asleep; '' hides" },
	{ 'w',    "warning",       "LIMITS", "70, or busy=70,temp=80,mem=90" },
	{ 'c',    "critical",      "LIMITS", "likewise" },
	{ COLOR,  "color",         "C=#RGB", "a class's colour: warning=#ffaa00" },
	{ EVERY,  "every",         NULL,     "print every sample, changed or not" },
	{ 'b',    "backend",       "NAME",   "the one source of load to use: see below" },
	{ 'l',    "list",          NULL,     "list devices, their sources, and fixes" },
	{ REPORT, "report",        NULL,     "print what a bug report needs" },
	{ MERGE,  "merge",         NULL,     "add a block to the i3bar stream on stdin" },
	{ PROC,   "proc",          "DIR",    "where procfs is mounted" },
	{ 'h',    "help",          NULL,     "print this" },
	{ 'v',    "version",       NULL,     "print the version" },
};

static const struct {
	const char *name;
	uint64_t ns;
} time_units[] = {
	{ "", SECOND }, { "s", SECOND }, { "sec", SECOND }, { "ms", MS },
	{ "m", 60 * SECOND }, { "min", 60 * SECOND }, { "h", 3600 * SECOND },
};

static const char *const limit_names[LIMIT_COUNT] = { "busy", "temp", "mem" };
/* clang-format on */

static _Noreturn void
finish(void)
{
	if (fflush(stdout) != 0)
		die("cannot write to stdout");
	exit(0);
}

static void
print_names(const char *heading, size_t (*list)(const char **, size_t))
{
	const char *names[MAX_NAMES];
	size_t count = list(names, MAX_NAMES);

	fputs(heading, stdout);
	for (size_t i = 0; i < count; i++)
		printf(" %s", names[i]);
}

static _Noreturn void
print_help(void)
{
	puts("usage: gpubar [OPTION]...\n"
	     "Prints how busy the GPUs and NPUs are, for a status bar.\n");
	for (const struct flag *flag = flags; flag < flags + LENGTH(flags);
	     flag++) {
		char both[32];

		PRINT(both, "%s %s", flag->name,
		      flag->argument ? flag->argument : "");
		if (flag->code <= UCHAR_MAX)
			printf(" -%c, --%-20s %s\n", flag->code, both,
			       flag->help);
		else
			printf("     --%-20s %s\n", both, flag->help);
	}
	print_names("\n-o:", outputs_names);
	print_names("\n-b:", sources_names);
	puts("\n\nman gpubar has the placeholders and examples.");
	finish();
}

static char *
trim(char *text)
{
	size_t length;

	text += strspn(text, " \t");
	for (length = strlen(text);
	     length && strchr(" \t\r\n", text[length - 1]);)
		text[--length] = '\0';
	return text;
}

/* The place of `word` among `names`; otherwise an error that lists them. */
static size_t
choose(const char *option, const char *word, const char *const *names,
       size_t count)
{
	char known[NOTE_SIZE] = "";

	for (size_t i = 0; i < count; i++) {
		if (!strcasecmp(word, names[i]))
			return i;
		APPEND(known, "%s%s", i ? ", " : "", names[i]);
	}
	die_usage("%s: '%s' is not one of %s", option, word, known);
}

/* Digits with a point or a comma, and any blanks after; UNKNOWN if none. */
static double
parse_decimal(const char **text)
{
	const char *c = *text + strspn(*text, " ");
	double digits = UNKNOWN, scale = 1;

	for (bool past_point = false;; c++) {
		if (*c >= '0' && *c <= '9') {
			digits = known_sum(digits * 10, *c - '0');
			scale *= past_point ? 10 : 1;
		} else if ((*c == '.' || *c == ',') && !past_point) {
			past_point = true;
		} else {
			*text = c + strspn(c, " ");
			return digits / scale;
		}
	}
}

bool
parse_interval(const char *text, uint64_t *interval_ns, char fault[NOTE_SIZE])
{
	double number = parse_decimal(&text), ns = UNKNOWN;

	for (size_t i = 0; i < LENGTH(time_units); i++)
		if (!strcasecmp(text, time_units[i].name))
			ns = number * (double)time_units[i].ns + 0.5;
	fault[0] = '\0';
	if (isnan(ns))
		copy_string(fault, NOTE_SIZE,
		            "is not a time such as 2, 0.5, 500ms or 1m");
	else if (!*text && number > 60)
		print_at(fault, NOTE_SIZE, 0,
		         "is ambiguous: write %.15gms or %.15gs", number,
		         number);
	else if (ns < (double)SHORTEST_INTERVAL_NS ||
	         ns >= (double)LONGEST_INTERVAL_NS + 1)
		copy_string(fault, NOTE_SIZE, "is not from 50ms to 1h");
	else
		*interval_ns = (uint64_t)ns;
	return !fault[0];
}

static void
parse_limit(const char *option, char *item, double limits[LIMIT_COUNT])
{
	char *equals = strchr(item, '=');
	const char *number = equals ? trim(equals + 1) : item, *unit = number;
	size_t which = LIMIT_BUSY;

	if (equals) {
		*equals = '\0';
		which = choose(option, trim(item), limit_names, LIMIT_COUNT);
	}
	if (!isnan(limits[which]))
		die_usage(
			"%s: %s is given twice (a decimal takes a point here)",
			option, limit_names[which]);
	limits[which] = parse_decimal(&unit);
	if (which != LIMIT_TEMP) {
		if (!(limits[which] <= 100) ||
		    (*unit && strcmp(unit, "%") != 0))
			die_usage("%s: '%s' is not a percentage from 0 to 100",
			          option, number);
	} else if (!(limits[which] <= 150) ||
	           (*unit && strcasecmp(unit, "C") != 0 &&
	            strcasecmp(unit, "°C") != 0)) {
		die_usage("%s: '%s' is not a temperature from 0 to 150 °C",
		          option, number);
	}
}

static void
parse_limits(const char *option, char *list, double limits[LIMIT_COUNT])
{
	double given[LIMIT_COUNT] = { UNKNOWN, UNKNOWN, UNKNOWN };

	while (list)
		parse_limit(option, trim(strsep(&list, ",")), given);
	for (size_t i = 0; i < LIMIT_COUNT; i++)
		if (!isnan(given[i]))
			limits[i] = given[i];
}

static void
parse_colors(struct style *style, char *list)
{
	while (list) {
		char *value = strsep(&list, ","), *name = strsep(&value, "=");
		char *color;
		size_t length;

		if (!value)
			die_usage("--color: '%s' is not CLASS=#rrggbb", name);
		color = style->colors[choose("--color", trim(name), level_names,
		                             LEVEL_COUNT)];
		value = trim(value);
		length = strlen(value += *value == '#');
		if ((length != 0 && length != 3 && length != 6) ||
		    strspn(value, "0123456789abcdefABCDEF") != length)
			die_usage(
				"--color: '%s' is not a colour such as #ffaa00",
				value);
		/* In lower case, since tmux expands #D and #F. */
		color[0] = length ? '#' : '\0';
		for (size_t i = 0; length && i < 6; i++)
			color[i + 1] = (char)(value[i * length / 6] | ' ');
	}
}

static void
parse_devices(struct request *request, char *list)
{
	while (list) {
		const char *name = trim(strsep(&list, ","));

		if (!*name)
			die_usage("--device: the name is empty");
		if (request->selector_count == MAX_DEVICES)
			die_usage("--device: more than %d devices",
			          MAX_DEVICES);
		request->selectors[request->selector_count++] = name;
	}
}

static const char *
choose_from(const char *option, const char *word,
            size_t (*list)(const char **, size_t))
{
	const char *names[MAX_NAMES];

	return names[choose(option, word, names, list(names, MAX_NAMES))];
}

static const struct output *
find_bar(const char *name)
{
	return outputs_find(choose_from("--output", name, outputs_names));
}

static const struct output *
find_mode(const char *option)
{
	if (!outputs_find(option))
		die_usage("this gpubar was built without %s", option);
	return outputs_find(option);
}

static char *
copy_list(struct options *options, const char *list)
{
	size_t size = strlen(list) + 1;

	if (size > sizeof(options->lists) - options->lists_length)
		die_usage("the lists in the options are over %zu bytes",
		          sizeof(options->lists));
	options->lists_length += size;
	return memcpy(options->lists + options->lists_length - size, list,
	              size);
}

static void
apply(struct options *options, int code, const char *argument)
{
	struct request *request = &options->request;
	struct style *style = &options->style;
	const char *rest = argument;
	char fault[NOTE_SIZE];
	struct stat status;

	switch (code) {
	case 'o':
		style->bar = find_bar(argument);
		break;
	case 'i':
		if (!parse_interval(argument, &request->interval_ns, fault))
			die_usage("--interval: '%s' %s", argument, fault);
		break;
	case '1':
		options->count = 1;
		break;
	case 'n':
		if (!parse_u64(&rest, &options->count) || *rest ||
		    !options->count)
			die_usage("--count: '%s' is not a whole number above 0",
			          argument);
		break;
	case 'd':
		parse_devices(request, copy_list(options, argument));
		break;
	case 'b':
		request->source =
			choose_from("--backend", argument, sources_names);
		break;
	case PROC:
		if (stat(argument, &status) < 0 || !S_ISDIR(status.st_mode) ||
		    strlen(argument) > PATH_SIZE / 2)
			die_usage("--proc: '%s' is not a directory with a path "
			          "of up to %d bytes",
			          argument, PATH_SIZE / 2);
		request->proc = argument;
		break;
	case 'w':
		parse_limits("--warning", copy_list(options, argument),
		             style->warning);
		break;
	case 'c':
		parse_limits("--critical", copy_list(options, argument),
		             style->critical);
		break;
	case COLOR:
		parse_colors(style, copy_list(options, argument));
		break;
	/* clang-format off */
	case 'f':    style->formats[MAIN_FORMAT] = argument; break;
	case 'F':    style->formats[OTHER_FORMAT] = argument; break;
	case 't':    style->formats[TOOLTIP_FORMAT] = argument; break;
	case IDLE:   style->formats[IDLE_FORMAT] = argument; break;
	case ASLEEP: style->formats[ASLEEP_FORMAT] = argument; break;
	case 'a':    style->all = true; break;
	case 'l':    style->output = find_mode("--list"); break;
	case REPORT: style->output = find_mode("--report"); break;
	case EVERY:  style->every = true; break;
	case MERGE:  options->merges = true; break;
	/* clang-format on */
	case 'h':
		print_help();
	default:
		puts("gpubar " VERSION);
		finish();
	}
}

static _Noreturn void
refuse(int code, const char *word)
{
	for (const struct flag *flag = flags; flag < flags + LENGTH(flags);
	     flag++)
		if (flag->code == optopt)
			die_usage("--%s %s", flag->name,
			          code == ':' ? "needs a value"
			                      : "takes no value");
	if (optopt)
		die_usage("unknown option -%c; see gpubar -h", optopt);
	die_usage("unknown or ambiguous option %s; see gpubar -h", word);
}

static void
read_flags(struct options *options, int argc, char **argv)
{
	struct option long_flags[LENGTH(flags) + 1] = { 0 };
	char letters[2 * LENGTH(flags) + 2] = ":";
	int code;

	for (size_t i = 0; i < LENGTH(flags); i++) {
		long_flags[i] = (struct option){ flags[i].name,
			                         flags[i].argument != NULL,
			                         NULL, flags[i].code };
		if (flags[i].code <= UCHAR_MAX)
			APPEND(letters, "%c%s", flags[i].code,
			       flags[i].argument ? ":" : "");
	}
	while ((code = getopt_long(argc, argv, letters, long_flags, NULL)) !=
	       -1) {
		if (code == '?' || code == ':')
			refuse(code, argv[optind - 1]);
		apply(options, code, optarg ? optarg : "");
	}
	if (optind < argc)
		die_usage(
			"unexpected argument '%s'; a format with spaces needs "
			"quotes",
			argv[optind]);
}

/* Once another value is named, load counts only where it is named too. */
static void
default_limits(struct style *style)
{
	for (size_t i = LIMIT_BUSY + 1; i < LIMIT_COUNT; i++)
		if (!isnan(style->warning[i]) || !isnan(style->critical[i]))
			return;
	if (isnan(style->warning[LIMIT_BUSY]))
		style->warning[LIMIT_BUSY] = WARNING_PERCENT;
	if (isnan(style->critical[LIMIT_BUSY]))
		style->critical[LIMIT_BUSY] = CRITICAL_PERCENT;
}

void
options_parse(struct options *options, int argc, char **argv)
{
	struct style *style = &options->style;

	*options = (struct options){
		.request = { .interval_ns = INTERVAL_MS * MS, .proc = "/proc" },
		.style = { .formats = { FORMAT, ALT_FORMAT, FORMAT_IDLE,
		                        FORMAT_ASLEEP, SHORT_FORMAT, TOOLTIP },
		           .warning = { UNKNOWN, UNKNOWN, UNKNOWN },
		           .critical = { UNKNOWN, UNKNOWN, UNKNOWN } },
	};
	if (COLORS[0])
		parse_colors(style, copy_list(options, COLORS));
	read_flags(options, argc, argv);
	default_limits(style);
	if (options->merges && style->bar &&
	    strcmp(style->bar->name, "i3bar") != 0)
		die_usage("--merge prints for i3bar, not for -o %s",
		          style->bar->name);
	if (options->merges)
		style->bar = find_mode("--merge");
	if (!style->bar)
		style->bar = find_bar(OUTPUT);
	if (!style->output)
		style->output = style->bar;
	if (style->output->samples)
		options->count = style->output->samples;

	options->request.once = options->count == 1;
}

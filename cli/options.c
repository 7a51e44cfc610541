#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#include "outputs/format/field.h"
#include "outputs/table.h"
#include "arguments.h"
#include "options.h"

#define HELP_COLUMNS 79

enum {
	ON_IDLE = UCHAR_MAX + 1,
	ON_SLEEP,
	COLOR,
	EVERY,
	MERGE,
	PERCENTAGE,
	POLL,
	PROC,
	REPORT,
	SEPARATE,
	SIGNAL,
	TOTAL
};

/* clang-format off */
static const struct flag {
	int code;
	const char *name, *argument, *help;
} flags[] = {
	{ 'o',        "--output",        "NAME",   "which bar to print for: see below" },
	{ 'i',        "--interval",      "TIME",   "between samples: 2, 0.5, 500ms, 1m" },
	{ '1',        "--once",          NULL,     "print one line and exit" },
	{ POLL,       "--poll",          NULL,     "like -1, but from a copy in the background" },
	{ 'n',        "--count",         "N",      "exit after N samples" },
	{ 'd',        "--device",        "DEVICE", "0, 00:02.0, card1, driver, vendor, igpu, dgpu, npu" },
	{ 'a',        "--all",           NULL,     "show every device, not just the busiest" },
	{ SEPARATE,   "--separator",     "TEXT",   "between the devices of -a" },
	{ TOTAL,      "--total",         NULL,     "show the cards as one" },
	{ 'f',        "--format",        "FORMAT", "such as '{label} {busy}{? {temp}?}'" },
	{ 'F',        "--alt-format",    "FORMAT", "the format after a click or SIGUSR1" },
	{ 't',        "--tooltip",       "FORMAT", "the tooltip of waybar or json, for each device" },
	{ ON_IDLE,    "--format-idle",   "FORMAT", "the format under 1% load; '' hides" },
	{ ON_SLEEP,   "--format-asleep", "FORMAT", "the format while asleep; '' hides" },
	{ 'w',        "--warning",       "LIMITS", "70, or busy=70,temp=80,mem=90" },
	{ 'c',        "--critical",      "LIMITS", "likewise" },
	{ COLOR,      "--color",         "C=#RGB", "a class's colour: warning=#ffaa00" },
	{ PERCENTAGE, "--percentage",    "VALUE",  "what the percentage follows: mem_pct" },
	{ SIGNAL,     "--signal",        "N",      "SIGRTMIN+N toggles; N+1 and N+2 change device" },
	{ EVERY,      "--every",         NULL,     "print every sample, changed or not" },
	{ 'b',        "--backend",       "NAME",   "the one source of load to use: see below" },
	{ 'l',        "--list",          NULL,     "list devices, their sources, and fixes" },
	{ REPORT,     "--report",        NULL,     "print what a bug report needs" },
	{ MERGE,      "--merge",         NULL,     "add a block to the i3bar stream on stdin" },
	{ PROC,       "--proc",          "DIR",    "where procfs is mounted" },
	{ 'h',        "--help",          NULL,     "print this" },
	{ 'v',        "--version",       NULL,     "print the version" },
};
/* clang-format on */

static _Noreturn void
finish(void)
{
	if (fflush(stdout) != 0)
		die("cannot write to stdout");
	exit(0);
}

static void
print_names(const char *heading, const char *const *names)
{
	printf("\n%s", heading);
	while (*names)
		printf(" %s", *names++);
}

static void
print_placeholders(void)
{
	size_t column = (size_t)printf("\n-f:") - 1;

	for (const struct value_row *row = values; row < values + ROW_COUNT;
	     row++) {
		if (!row->name)
			continue;
		if (column + strlen(row->name) + strlen(" {}") > HELP_COLUMNS)
			column = (size_t)printf("\n   ") - 1;
		column += (size_t)printf(" {%s}", row->name);
	}
}

static _Noreturn void
print_help(const char *const *sources)
{
	puts("usage: gpubar [OPTION]...\n"
	     "Prints how busy the GPUs and NPUs are, for a status bar.\n");
	for (const struct flag *flag = flags; flag < flags + LENGTH(flags);
	     flag++) {
		char both[32];

		PRINT(both, "%s %s", flag->name,
		      flag->argument ? flag->argument : "");
		if (flag->code <= UCHAR_MAX)
			printf(" -%c, %-22s %s\n", flag->code, both,
			       flag->help);
		else
			printf("     %-22s %s\n", both, flag->help);
	}
	print_names("-o:", outputs_names((const char *[MAX_OUTPUTS]){ 0 }));
	print_names("-b:", sources);
	print_placeholders();
	puts("\n\nA number takes filters, as in {temp|color}:\n" FILTERS ".\n"
	     "man gpubar has the details and examples.");
	finish();
}

static bool
find_bar(struct style *style, const char *name)
{
	const char *names[MAX_OUTPUTS];

	style->bar = *name == '-' ? NULL : outputs_find(name);
	return style->bar ||
	       parse_choice(name, outputs_names(names), &(size_t){ 0 });
}

static bool
set_source(struct options *options, const char *name)
{
	size_t at;

	if (!parse_choice(name, options->sources, &at))
		return false;
	options->request.source = options->sources[at];
	return true;
}

static bool
find_mode(const struct output **output, const char *option)
{
	return (*output = outputs_find(option)) ||
	       REFUSE("this gpubar was built without %s", option);
}

static bool
set_signal(struct style *style, const char *text)
{
	uint64_t offset;

	if (!parse_whole(text, 0, (uint64_t)(SIGRTMAX - SIGRTMIN - 2), &offset))
		return false;
	style->signal = SIGRTMIN + (int)offset;
	return true;
}

static bool
set_proc(struct options *options, const char *path)
{
	struct request *request = &options->request;
	struct stat status;

	/* Made absolute, since the copy that --poll starts moves to /. */
	request->proc = *path == '/' || !realpath(path, options->proc)
	                        ? path
	                        : options->proc;
	return (stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
	        strlen(request->proc) <= PATH_SIZE / 2) ||
	       REFUSE("'%s' is not a directory with a path of up to %d bytes",
	              path, PATH_SIZE / 2);
}

/* Applies an option whose argument is parsed, from a trimmed copy of it. */
static bool
apply_words(struct options *options, int code, const char *argument)
{
	struct request *request = &options->request;
	struct style *style = &options->style;
	size_t size = strlen(argument) + 1;
	char *words = options->copies + options->copies_length;

	if (size > sizeof(options->copies) - options->copies_length)
		return REFUSE("the options are over %zu bytes",
		              sizeof(options->copies));
	options->copies_length += size;
	words = trim(memcpy(words, argument, size));
	switch (code) {
	/* clang-format off */
	case 'o':     return find_bar(style, words);
	case 'i':     return parse_interval(words, &request->interval_ns);
	case 'n':     return parse_whole(words, 1, UINT64_MAX, &options->count);
	case 'd':     return parse_devices(request, words);
	case 'b':     return set_source(options, words);
	case COLOR:   return parse_colors(style, words);
	case PERCENTAGE: return parse_percentage(style, words);
	case SIGNAL:  return set_signal(style, words);
	default:      return parse_limits(style, words, code == 'c');
		/* clang-format on */
	}
}

static bool
apply(struct options *options, int code, const char *argument)
{
	struct style *style = &options->style;

	style->names_colors |= code == 'w' || code == 'c' || code == COLOR;
	style->names_separator |= code == SEPARATE;
	style->names_percentage |= code == PERCENTAGE;
	switch (code) {
	/* clang-format off */
	case 'f':    style->formats[MAIN_FORMAT] = argument; break;
	case 'F':    style->formats[OTHER_FORMAT] = argument; break;
	case 't':    style->formats[TOOLTIP_FORMAT] = argument; break;
	case ON_IDLE:   style->formats[IDLE_FORMAT] = argument; break;
	case ON_SLEEP: style->formats[ASLEEP_FORMAT] = argument; break;
	case '1':    options->count = 1; break;
	case 'a':    style->all = true; break;
	case SEPARATE: style->separator = argument; break;
	case TOTAL:  style->total = true; break;
	case EVERY:  style->every = true; break;
	case POLL:   options->polls = true; break;
	case MERGE:  options->merges = true; break;
	case 'l':    return find_mode(&style->output, "--list");
	case REPORT: return find_mode(&style->output, "--report");
	case PROC:   return set_proc(options, argument);
	/* clang-format on */
	case 'h':
		print_help(options->sources);
	case 'v':
		puts("gpubar " VERSION);
		finish();
	default:
		return apply_words(options, code, argument);
	}
	return true;
}

/* NULL if there is none. */
static const char *
flag_name(int code)
{
	for (size_t i = 0; i < LENGTH(flags); i++)
		if (flags[i].code == code)
			return flags[i].name;
	return NULL;
}

static void
explain_wrong_flag(int code, const char *word)
{
	if (flag_name(optopt))
		usage_keep("%s %s", flag_name(optopt),
		           code == ':' ? "needs a value" : "takes no value");
	else if (optopt)
		usage_keep("unknown option -%c; see gpubar -h", optopt);
	else
		usage_keep("unknown or ambiguous option %s; see gpubar -h",
		           word);
}

static void
read_flags(struct options *options, int argc, char **argv)
{
	struct option long_flags[LENGTH(flags) + 1] = { 0 };
	char letters[2 * LENGTH(flags) + 2] = ":";
	int code;

	for (size_t i = 0; i < LENGTH(flags); i++) {
		long_flags[i] = (struct option){ flags[i].name + 2,
			                         flags[i].argument != NULL,
			                         NULL, flags[i].code };
		if (flags[i].code <= UCHAR_MAX)
			APPEND(letters, "%c%s", flags[i].code,
			       flags[i].argument ? ":" : "");
	}
	while ((code = getopt_long(argc, argv, letters, long_flags, NULL)) !=
	       -1) {
		usage_subject(flag_name(code));
		if (code == '?' || code == ':')
			explain_wrong_flag(code, argv[optind - 1]);
		else if (*usage_error() && (code == 'h' || code == 'v'))
			break;
		else
			apply(options, code, optarg ? optarg : "");
	}
	usage_subject(NULL);
	if (optind < argc)
		usage_keep(
			"unexpected argument '%s'; a format with spaces needs quotes",
			argv[optind]);
}

static void
check_limits(const struct style *style)
{
	for (size_t i = 0; i < VALUE_COUNT; i++)
		if (style->limits[i].warning > style->limits[i].critical)
			usage_keep(
				"the warning limit for %s, %g, is above the critical one, %g",
				values[i].name, style->limits[i].warning,
				style->limits[i].critical);
}

/* The load gets its default limits only if -w and -c name no other value. */
static void
default_limits(struct style *style)
{
	struct limits *busy = &style->limits[VALUE_BUSY];

	for (size_t i = VALUE_BUSY + 1; i < VALUE_COUNT; i++)
		if (!isnan(known_max(style->limits[i].warning,
		                     style->limits[i].critical)))
			return;
	if (isnan(busy->warning))
		busy->warning = WARNING_PERCENT;
}

static void
settle_output(struct options *options)
{
	struct style *style = &options->style;
	const char *name = OUTPUT, *names[MAX_OUTPUTS];

	if (options->merges && style->bar &&
	    strcmp(style->bar->name, "i3bar") != 0)
		usage_keep("--merge prints for i3bar, not for -o %s",
		           style->bar->name);
	else if (options->merges)
		find_mode(&style->bar, "--merge");
	/* If the build has left out plain, its first output is the default. */
	if (!strcmp(name, "plain") && outputs_names(names)[0])
		name = names[0];
	usage_subject("OUTPUT");
	if (!style->bar)
		find_bar(style, name);
	usage_subject(NULL);
	if (!style->output)
		style->output = style->bar;
	style->has_classes =
		style->output && style->output->flags & (IS_BAR | HAS_CLASSES);
	if (style->output && !style->formats[TOOLTIP_FORMAT])
		style->formats[TOOLTIP_FORMAT] = style->output->tooltip;
	if (style->output && style->output->samples)
		options->count = style->output->samples;
}

void
options_parse(struct options *options, int argc, char **argv)
{
	static const char *const formats[FORMAT_COUNT] = {
		FORMAT,        ALT_FORMAT,   FORMAT_IDLE,
		FORMAT_ASLEEP, SHORT_FORMAT, TOOLTIP
	};
	struct style *style = &options->style;

	*options = (struct options){
		.request = { .interval_ns = INTERVAL_MS * MS, .proc = "/proc" },
		.style = { .separator = SEPARATOR, .percentage = VALUE_BUSY },
	};
	drivers_source_names(options->sources);
	memcpy(style->formats, formats, sizeof(formats));
	for (size_t i = 0; i < VALUE_COUNT; i++)
		style->limits[i] = (struct limits){ UNKNOWN, UNKNOWN };
	usage_subject("COLORS");
	apply_words(options, COLOR, COLORS);
	read_flags(options, argc, argv);
	check_limits(style);
	default_limits(style);
	settle_output(options);
	if (style->all && style->total)
		usage_keep(
			"--all shows each device and --total shows them as one; give only one");
	if (options->polls && (options->merges || style->output != style->bar ||
	                       options->count > 1))
		usage_keep(
			"--poll prints one line, so it cannot go with -n, -l, --report or --merge");
	options->count = options->polls ? 1 : options->count;
	style->interval_ns = options->request.interval_ns;
	style->names_devices = options->request.selector_count;
	options->request.once = options->count == 1;
}

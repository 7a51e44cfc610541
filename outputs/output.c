/* The table of outputs, and when and how a line is written. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "view.h"

static void
render_text(struct text *line, const struct view *view)
{
	view_line(line, view, false);
}

/* clang-format off */
const struct output outputs[OUTPUT_COUNT] = {
	/* name          render              markup      bar    longest  around a colour, and after the text */
	{ "plain",       render_text,        PLAIN,      false, 0,    NULL, NULL, NULL },
	{ "waybar",      render_waybar,      PANGO,      true,  0,    NULL, NULL, NULL },
	{ "i3bar",       render_i3bar,       PANGO,      true,  0,    NULL, NULL, NULL },
	{ "i3blocks",    render_i3blocks,    BARE_PANGO, true,  1000, NULL, NULL, NULL },
	{ "i3status-rs", render_i3status_rs, PANGO,      true,  0,    NULL, NULL, NULL },
	{ "polybar",     render_text,        POLYBAR,    true,  0,    "%{F", "}", "%{F-}" },
	{ "lemonbar",    render_text,        LEMONBAR,   true,  4000, "%{F", "}", "%{F-}" },
	{ "tmux",        render_text,        TMUX,       true,  0,    "#[fg=", "]", "#[default]" },
	{ "json",        render_json,        PLAIN,      false, 0,    NULL, NULL, NULL },
};

static const char *const format_flags[FORMAT_COUNT] = {
	"--format", "--alt-format", "--format-idle", "--format-asleep",
	"SHORT_FORMAT", "--tooltip",
};
/* clang-format on */

static struct view view;
static bool input_is_over;

static bool
renders_with(void (*render)(struct text *line, const struct view *view))
{
	return !view.style->list && view.style->output->render == render;
}

unsigned
output_init(const struct style *style, bool names_devices)
{
	unsigned wants = style->all ? WANT_NPUS : 0;
	unsigned everything =
		WANT_VALUES | WANT_PROCESSES | WANT_NAME | WANT_NPUS;

	view.style = style;
	view.npus_lead = names_devices || style->all;
	for (size_t i = 0; i < FORMAT_COUNT; i++) {
		bool is_tooltip = i == TOOLTIP_FORMAT;
		const char *fault;

		if (!style->formats[i])
			continue;
		fault = format_parse(&view.formats[i], style->formats[i],
		                     is_tooltip ? PANGO : style->output->markup,
		                     is_tooltip || !style->output->is_bar);
		if (fault)
			die_usage("%s: %s", format_flags[i], fault);
		if (!is_tooltip || renders_with(render_waybar))
			wants |= view.formats[i].wants;
	}
	if (!isnan(known_max(style->warning[LIMIT_TEMP],
	                     style->critical[LIMIT_TEMP])))
		wants |= WANT(TEMP);
	if (!isnan(known_max(style->warning[LIMIT_MEM],
	                     style->critical[LIMIT_MEM])))
		wants |= WANT(MEM_PERCENT);
	if (style->list)
		return WANT_NAME | WANT_NPUS | WANT_HOLDERS | WANT_ADVICE;
	if (renders_with(render_json))
		return everything;
	if (renders_with(render_waybar) && !style->formats[TOOLTIP_FORMAT])
		return everything | WANT_HOLDERS;
	if (renders_with(render_waybar) && view.formats[TOOLTIP_FORMAT].count)
		wants |= WANT_NPUS;
	return wants;
}

static void
write_all(const char *bytes, size_t length)
{
	while (length) {
		ssize_t written = write(STDOUT_FILENO, bytes, length);

		if (written >= 0) {
			bytes += written;
			length -= (size_t)written;
		} else if (errno == EPIPE || errno == ECONNRESET) {
			exit(0);
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ STDOUT_FILENO, POLLOUT, 0 }, 1,
			     -1);
		} else if (errno != EINTR) {
			die("cannot write to stdout: %s", strerror(errno));
		}
	}
}

static void
render(struct text *line)
{
	const struct output *output = view.style->output;
	char message[80];

	text_cut(line, 0);
	(view.style->list ? render_list : output->render)(line, &view);
	/* The bar would cut it, perhaps inside a character or a tag. */
	if (!view.style->list && output->longest &&
	    line->length >= output->longest) {
		PRINT(message,
		      output->markup == BARE_PANGO
		              ? "{\"full_text\":\"gpubar: the line is over %zu bytes\"}"
		              : "gpubar: the line is over %zu bytes",
		      output->longest);
		text_cut(line, 0);
		text_put(line, message);
	}
	text_put(line, "\n");
}

/*
 * A bar gets a changed line, and gets it again at the next tick, since polybar
 * and tmux can sit on a line until another comes. Then nothing is repainted.
 */
static void
print(bool at_tick)
{
	static struct text line, last, header;
	static uint64_t repeat_ns = NEVER;
	const struct style *style = view.style;
	bool is_first = !last.length;

	render(&line);
	if (text_update(&last, &line))
		/* tmux draws once in each second of the clock. */
		repeat_ns = view.tick_ns +
		            (style->output->markup == TMUX ? SECOND : 1);
	else if (at_tick && view.tick_ns >= repeat_ns)
		repeat_ns = NEVER;
	else if (!at_tick || (style->output->is_bar && !style->every))
		return;
	if (is_first && renders_with(render_i3bar)) {
		i3bar_header(&header, &view);
		write_all(header.data, header.length);
	}
	write_all(line.data, line.length);
}

/* plain and --list have no place for the reason why there is no load. */
static void
explain(void)
{
	static char last[sizeof(view.snapshot->note)];
	static bool has_started;
	const char *note = view.snapshot->note;

	if (!has_started && !note[0] && !view.style->list &&
	    view.lead->level == LEVEL_UNKNOWN)
		note = view.lead->gpu->note;
	has_started = true;
	if (!note[0] || !strcmp(note, last))
		return;
	COPY_STRING(last, note);
	complain("%s", note);
}

bool
output_sample(const struct snapshot *snapshot, uint64_t tick_ns)
{
	bool is_bar = view.style->output->is_bar && !view.style->list;

	view.tick_ns = tick_ns;
	view_update(&view, snapshot);
	if (snapshot->count || !view.style->list)
		print(true);
	if (!is_bar)
		explain();
	return is_bar || snapshot->count;
}

void
output_toggle(void)
{
	view.toggled = !view.toggled;
	if (view.snapshot)
		print(false);
}

bool
output_takes_input(void)
{
	/* Elsewhere stdin is the user's terminal, or the whole bar's clicks. */
	if (renders_with(render_i3bar))
		return view.style->merge || !isatty(STDIN_FILENO);
	return renders_with(render_i3blocks) && is_i3blocks_1_5();
}

bool
output_read_input(void)
{
	char bytes[4096];
	ssize_t length = read(STDIN_FILENO, bytes, sizeof(bytes));

	if (length < 0 && (errno == EAGAIN || errno == EINTR))
		return true;
	input_is_over = length <= 0;
	if (!view.style->merge) {
		if (!input_is_over && clicks_feed(bytes, (size_t)length) % 2)
			output_toggle();
	} else if ((input_is_over ? merge_end()
	                          : merge_feed(bytes, (size_t)length)) &&
	           view.snapshot) {
		print(false);
	}
	return !input_is_over;
}

void
output_restart(void)
{
	view.snapshot = NULL;
}

bool
output_has_ended(void)
{
	return input_is_over && view.style->merge && view.snapshot;
}

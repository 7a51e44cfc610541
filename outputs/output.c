#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "output.h"
#include "protocol.h"

struct printer {
	const struct output *output;
	void *state;
	struct layout layout;
	bool has_snapshot, input_is_over, has_explained;
	struct text line, last, header, last_note;
	uint64_t repeat_ns;
};

struct printer *
printer_create(const struct style *style)
{
	static const char *const flags[FORMAT_COUNT] = {
		"--format",        "--alt-format", "--format-idle",
		"--format-asleep", "SHORT_FORMAT", "--tooltip",
	};
	struct printer *printer = must(calloc(1, sizeof(*printer)));
	char fault[FAULT_SIZE];

	printer->output = style->output;
	printer->state = must(calloc(1, style->output->size + 1));
	printer->layout.view.style = style;
	for (size_t i = 0; i < FORMAT_COUNT; i++) {
		bool is_tooltip = i == TOOLTIP_FORMAT;

		if (style->formats[i] &&
		    !format_parse(
			    &printer->layout.formats[i], style->formats[i],
			    is_tooltip ? PANGO : style->bar->markup,
			    is_tooltip || !(style->bar->flags & IS_BAR), fault))
			die_usage("%s: %s", flags[i], fault);
	}
	return printer;
}

uint64_t
printer_wants(const struct printer *printer)
{
	const struct layout *layout = &printer->layout;
	const struct style *style = layout->view.style;
	const struct format *tooltip = &layout->formats[TOOLTIP_FORMAT];
	uint64_t wants = style->all ? WANT_NPUS : 0;

	/* A device's state can bring out another format at any sample. */
	for (size_t i = 0; i < TOOLTIP_FORMAT; i++)
		wants |= layout->formats[i].wants &
		         (i == NARROW_FORMAT ||
		                          (i == OTHER_FORMAT) == layout->toggled
		                  ? UINT64_MAX
		                  : WANT_NAME);
	for (size_t i = LIMIT_BUSY + 1; i < LIMIT_COUNT; i++)
		if (!isnan(known_max(style->warning[i], style->critical[i])))
			wants |= WANT(limited_values[i]);
	if (printer->output->flags & HAS_TOOLTIP && !tooltip->tokens)
		wants = WANT_EVERYTHING | WANT_HOLDERS;
	else if (printer->output->flags & HAS_TOOLTIP && tooltip->count)
		wants |= tooltip->wants | WANT_NPUS;
	return printer->output->wants ? printer->output->wants : wants;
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
render(struct printer *printer)
{
	const struct output *output = printer->output;
	struct text *line = &printer->line;
	char message[80];

	text_cut(line, 0);
	if (output->render)
		output->render(printer->state, line, &printer->layout);
	else
		line_render(line, &printer->layout, &output->tags, false);
	/* The bar would cut it, perhaps inside a character or a tag. */
	if (output->longest && line->length >= output->longest) {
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
print(struct printer *printer, bool at_tick)
{
	const struct output *output = printer->output;
	const struct view *view = &printer->layout.view;
	bool is_first = !printer->last.length;

	if (!printer->has_snapshot)
		return;
	render(printer);
	if (text_update(&printer->last, &printer->line))
		printer->repeat_ns = view->tick_ns + output->draws_every_ns;
	else if (at_tick && view->tick_ns >= printer->repeat_ns)
		printer->repeat_ns = NEVER;
	else if (!at_tick || (output->flags & IS_BAR && !view->style->every))
		return;
	if (is_first && output->header) {
		output->header(printer->state, &printer->header);
		write_all(printer->header.data, printer->header.length);
	}
	write_all(printer->line.data, printer->line.length);
}

/* What is no bar has no place for the reason why there is no load. */
static void
explain(struct printer *printer)
{
	const struct view *view = &printer->layout.view;
	const char *note = view->snapshot->note;

	if (!printer->has_explained && !note[0] &&
	    !(printer->output->flags & LISTS_DEVICES) &&
	    view->lead->level == LEVEL_UNKNOWN)
		note = view->lead->gpu->note;
	printer->has_explained = true;
	if (!note[0] || !strcmp(note, text_string(&printer->last_note)))
		return;
	text_cut(&printer->last_note, 0);
	text_put(&printer->last_note, note);
	complain("%s", note);
}

bool
printer_sample(struct printer *printer, const struct snapshot *snapshot,
               uint64_t tick_ns)
{
	unsigned flags = printer->output->flags;

	view_update(&printer->layout.view, snapshot, tick_ns);
	printer->has_snapshot = true;
	if (snapshot->count || !(flags & LISTS_DEVICES))
		print(printer, true);
	if (!(flags & IS_BAR))
		explain(printer);
	return flags & IS_BAR || snapshot->count;
}

void
printer_toggle(struct printer *printer)
{
	printer->layout.toggled = !printer->layout.toggled;
	print(printer, false);
}

void
printer_restart(struct printer *printer)
{
	printer->has_snapshot = false;
}

bool
printer_takes_input(const struct printer *printer)
{
	const struct output *output = printer->output;

	return output->takes_input ? output->takes_input()
	                           : output->feed != NULL;
}

bool
printer_read_input(struct printer *printer)
{
	char bytes[4096];
	ssize_t length = read(STDIN_FILENO, bytes, sizeof(bytes));
	enum response response;

	if (length < 0 && (errno == EAGAIN || errno == EINTR))
		return true;
	printer->input_is_over = length <= 0;
	response = printer->output->feed(printer->state, bytes,
	                                 length < 0 ? 0 : (size_t)length);
	if (response == TOGGLE)
		printer_toggle(printer);
	else if (response == REDRAW)
		print(printer, false);
	return !printer->input_is_over;
}

bool
printer_has_ended(const struct printer *printer)
{
	return printer->input_is_over && printer->has_snapshot &&
	       printer->output->flags & ENDS_WITH_INPUT;
}

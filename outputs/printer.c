#include <errno.h>
#include <locale.h>
#include <unistd.h>

#include "printer.h"
#include "protocol.h"
#include "scale.h"

#define FAULT_BYTES 100 /* the most of an error that the line shows */

struct printer {
	const struct output *output;
	void *state;
	struct layout layout;
	struct layout *fault; /* an error to show instead; or NULL */
	uint64_t wants[2];    /* before a toggle, and after */
	bool is_usage_error;  /* `fault` is all that is ever shown */
	bool has_snapshot, input_is_over, has_explained;
	struct text line, last, header, last_note, unsent;
	/* The last tick that printed, and when to repeat a changed line. */
	uint64_t printed_ns, repeat_ns;
};

static struct printer *
allocate(const struct style *style)
{
	struct printer *printer = must(calloc(1, sizeof(*printer)));

	/* Only widths need this locale, so gpubar goes on without it. */
	setlocale(LC_CTYPE, "C.UTF-8");
	printer->output = style->output;
	printer->state = must(calloc(1, style->output->size + 1));
	printer->layout.view.style = style;
	return printer;
}

/* The wants before or after a toggle. WANT_NAME, if in either, is in both. */
static uint64_t
find_wants(const struct printer *printer, bool toggled)
{
	const struct format *formats = printer->layout.formats;
	const struct style *style = printer->layout.view.style;
	uint64_t wants = printer->output->wants | (style->all ? WANT_NPUS : 0) |
	                 (style->has_classes ? WANT_HEAT : 0);

	/* The idle and asleep formats count, as any tick may need them. */
	for (size_t i = 0; i < TOOLTIP_FORMAT; i++)
		wants |= formats[i].wants &
		         (i == NARROW_FORMAT || (i == OTHER_FORMAT) == toggled
		                  ? UINT64_MAX
		                  : WANT_NAME);
	for (size_t i = VALUE_MEM; i < VALUE_COUNT; i++)
		if (!isnan(known_max(style->limits[i].warning,
		                     style->limits[i].critical)))
			wants |= WANT(i);
	if (!(printer->output->flags & HAS_TOOLTIP))
		return wants;
	wants |=
		value_wants(style->percentage) | scale_wants(style->percentage);
	return formats[TOOLTIP_FORMAT].count
	               ? wants | formats[TOOLTIP_FORMAT].wants | WANT_NPUS
	               : wants;
}

static struct dialect
find_dialect(const struct output *bar, enum format_role role)
{
	bool is_bar = bar->flags & IS_BAR;

	if (role == TOOLTIP_FORMAT)
		return (struct dialect){ bar->markup, true, true };
	return (struct dialect){ bar->markup,
		                 !is_bar || bar->markup == PANGO ||
		                         bar->markup == BARE_PANGO,
		                 !is_bar };
}

static void
parse_formats(struct layout *layout, const struct style *style)
{
	static const char *const flags[FORMAT_COUNT] = {
		"--format",        "--alt-format", "--format-idle",
		"--format-asleep", "SHORT_FORMAT", "--tooltip",
	};

	for (enum format_role i = 0; i < FORMAT_COUNT; i++) {
		usage_subject(flags[i]);
		if (style->formats[i])
			format_parse(&layout->formats[i], style->formats[i],
			             find_dialect(style->bar, i));
	}
	usage_subject("--separator");
	format_parse_text(&layout->separator, style->separator,
	                  find_dialect(style->bar, MAIN_FORMAT));
}

struct printer *
printer_create(const struct style *style)
{
	struct printer *printer = allocate(style);

	parse_formats(&printer->layout, style);
	for (size_t i = 0; i < LENGTH(printer->wants); i++)
		printer->wants[i] = style->output == style->bar
		                            ? find_wants(printer, i)
		                            : style->output->wants;
	return printer;
}

/* Lays out an error: the line has its first clause, and a tooltip all of it. */
static struct layout *
lay_out_fault(const struct style *style, const char *fault)
{
	struct layout *layout = must(calloc(1, sizeof(*layout)));
	struct snapshot *snapshot = must(calloc(1, sizeof(*snapshot)));
	char line[FAULT_BYTES];

	COPY_STRING(snapshot->note, fault);
	PRINT(line, "gpubar: %s", fault);
	if (strstr(line, "; "))
		*strstr(line, "; ") = '\0';
	format_quote(&layout->formats[MAIN_FORMAT], line, style->bar->markup,
	             false);
	format_quote(&layout->formats[NARROW_FORMAT], "gpubar: error",
	             style->bar->markup, false);
	format_parse(&layout->formats[TOOLTIP_FORMAT], "{details}",
	             find_dialect(style->bar, TOOLTIP_FORMAT));
	layout->view.style = style;
	view_update(&layout->view, snapshot, 0);
	layout->view.lead->level = LEVEL_CRITICAL;
	return layout;
}

struct printer *
printer_of_fault(const struct style *style)
{
	struct printer *printer;

	if (!style->output || !(style->output->flags & IS_BAR))
		return NULL;
	printer = allocate(style);
	printer->fault = lay_out_fault(style, usage_error());
	printer->is_usage_error = true;
	return printer;
}

uint64_t
printer_wants(const struct printer *printer)
{
	const struct switches *switches = &printer->layout.view.switches;

	return printer->wants[switches->toggled] |
	       (switches->has_stepped ? WANT_NPUS : 0);
}

struct text *
printer_unsent(struct printer *printer)
{
	return &printer->unsent;
}

static void
render_layout(struct printer *printer, const struct layout *layout)
{
	const struct output *output = printer->output;

	text_cut(&printer->line, 0);
	if (output->render)
		output->render(printer->state, &printer->line, layout);
	else if (output->flags & COLORS_IN_LINE ||
	         layout->view.style->names_colors)
		line_render(&printer->line, layout, COLORED);
	else
		line_render(&printer->line, layout, FILTER_COLORED);
	text_put(&printer->line, "\n");
}

static void
render(struct printer *printer)
{
	size_t longest = printer->output->longest;
	char fault[64];

	render_layout(printer, printer->is_usage_error ? printer->fault
	                                               : &printer->layout);
	/* The bar would cut a longer line, perhaps in a character or a tag. */
	if (!longest || printer->line.length <= longest)
		return;
	PRINT(fault, "the line is over %zu bytes", longest);
	if (!printer->fault)
		printer->fault =
			lay_out_fault(printer->layout.view.style, fault);
	render_layout(printer, printer->fault);
}

/* Whether a line at this tick would follow the last too closely for the bar. */
static bool
is_too_soon(const struct printer *printer)
{
	const struct view *view = &printer->layout.view;
	uint64_t gap_ns = printer->output->least_gap_ns;

	return !view->style->every && view->style->interval_ns < gap_ns &&
	       view->tick_ns < printer->printed_ns + gap_ns;
}

/*
 * A bar gets a changed line, and gets it again at the next tick, since polybar
 * and tmux can sit on a line until another comes. After that, an unchanged line
 * is not printed, so the bar repaints nothing.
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
	if (at_tick && !is_first && is_too_soon(printer))
		return;
	if (text_update(&printer->last, &printer->line))
		printer->repeat_ns = view->tick_ns + output->draws_every_ns;
	else if (at_tick && view->tick_ns >= printer->repeat_ns)
		printer->repeat_ns = NEVER;
	else if (!at_tick || (output->flags & IS_BAR && !view->style->every))
		return;
	printer->printed_ns = view->tick_ns;
	if (is_first && output->header) {
		output->header(printer->state, &printer->header);
		text_put(&printer->unsent, text_string(&printer->header));
	}
	text_put(&printer->unsent, text_string(&printer->line));
}

/* An output that is no bar has no tooltip, so its reasons go to stderr. */
static const char *
find_note(const struct printer *printer, bool with_leads)
{
	const struct view *view = &printer->layout.view;
	unsigned flags = printer->output->flags;

	if (flags & IS_BAR)
		return "";
	return with_leads && !view->snapshot->note[0] &&
	                       !(flags & LISTS_DEVICES) &&
	                       view->lead->level == LEVEL_UNKNOWN
	               ? view->lead->gpu->note
	               : view->snapshot->note;
}

void
printer_explain(struct printer *printer)
{
	const char *note = find_note(printer, !printer->has_explained);

	printer->has_explained = true;
	if (!note[0] || !strcmp(note, text_string(&printer->last_note)))
		return;
	text_cut(&printer->last_note, 0);
	text_put(&printer->last_note, note);
	complain("%s", note);
}

/* A bar shows that there is no device; for a script that is a failure. */
static bool
has_succeeded(const struct printer *printer)
{
	return printer->output->flags & IS_BAR || printer->layout.view.count;
}

bool
printer_answer(const struct printer *printer, struct answer *answer)
{
	if (printer->has_snapshot)
		*answer = (struct answer){ text_string(&printer->header),
			                   text_string(&printer->line),
			                   find_note(printer, true),
			                   printer->layout.view.snapshot->time,
			                   !has_succeeded(printer) };
	return printer->has_snapshot;
}

bool
printer_sample(struct printer *printer, const struct snapshot *snapshot,
               uint64_t tick_ns)
{
	struct view *view = &printer->layout.view;

	view_update(view, snapshot, tick_ns);
	if (view->switches.steps)
		view_step(view, view->switches.steps);
	view->switches.is_untold |= view->switches.steps != 0;
	view->switches.steps = 0;
	printer->has_snapshot = true;
	if (snapshot->count || !(printer->output->flags & LISTS_DEVICES))
		print(printer, true);
	return has_succeeded(printer);
}

void
printer_switch(struct printer *printer, bool toggles, int steps)
{
	struct switches *switches = &printer->layout.view.switches;

	if (printer->has_snapshot && !switches->steps &&
	    printer_wants(printer) & WANT_NPUS)
		view_step(&printer->layout.view, steps);
	else
		switches->steps += steps;
	switches->has_stepped |= steps != 0;
	switches->toggled ^= toggles;
	switches->is_untold |= toggles || (steps && !switches->steps);
	print(printer, false);
}

struct switches *
printer_switches(struct printer *printer)
{
	return &printer->layout.view.switches;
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

uint64_t
printer_patience_ns(const struct printer *printer)
{
	return printer->output->patience_ns && !printer->input_is_over
	               ? printer->output->patience_ns(printer->state)
	               : 0;
}

bool
printer_read_input(struct printer *printer)
{
	char bytes[4096];
	ssize_t length = read(STDIN_FILENO, bytes, sizeof(bytes));
	struct response response;

	if (length < 0 && (errno == EAGAIN || errno == EINTR))
		return true;
	printer->input_is_over = length <= 0;
	response = printer->output->feed(printer->state, bytes,
	                                 length < 0 ? 0 : (size_t)length);
	if (response.redraws || response.toggles || response.steps)
		printer_switch(printer, response.toggles, response.steps);
	return !printer->input_is_over;
}

bool
printer_has_ended(const struct printer *printer)
{
	return printer->input_is_over && printer->has_snapshot &&
	       printer->output->flags & ENDS_WITH_INPUT;
}

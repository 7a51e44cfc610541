#include "tooltip.h"
#include "rows.h"

#define GAP "\n<span size='4096'> " END

/* A long line would make the whole tooltip wide, so it is broken at blanks. */
static void
put_remark(struct text *text, const char *lead, const char *remark)
{
	char words[5 * NOTE_SIZE], *rest = words;
	size_t used = 0;

	if (!*remark)
		return;
	COPY_STRING(words, lead);
	copy_string(words + strlen(lead), sizeof(words) - strlen(lead), remark);
	text_put(text, "\n" DIM);
	while (rest) {
		const char *word = strsep(&rest, " ");
		size_t columns = utf8_columns(word);

		if (used)
			text_put(text, used + columns < COLUMNS ? " " : "\n");
		used = used && used + columns < COLUMNS ? used + 1 + columns
		                                        : columns;
		escape_text(text, PANGO, word);
	}
	text_put(text, END);
}

static void
put_heading(struct tooltip *tooltip, struct text *text,
            const struct shown *shown)
{
	const struct identity *is = &shown->gpu->is;
	bool is_asleep = shown->gpu->state == STATE_ASLEEP;
	const char *label = strstr(is->name, is->label) ? "" : is->label;
	struct text *load = &tooltip->room;
	size_t room, used;

	text_cut(load, 0);
	if (is_asleep)
		text_put(load, "asleep");
	else
		format_render_own(load, &tooltip->load, "{busy:~}", PLAIN,
		                  shown);
	room = COLUMNS - strlen(label) - load->length - 2;
	text_put(text, is_asleep ? DIM : "<b>");
	used = escape_value(text, PANGO, is->name, 0, room);
	text_put(text, is_asleep ? " " : "</b> " DIM);
	text_put(text, label);
	text_put(text, " ");
	text_pad(text, room, used);
	text_put(text, is_asleep ? "" : END "<b>");
	text_put(text, load->data);
	text_put(text, is_asleep ? END : "</b>");
}

/* Before the first sample it is a faint line, not a hole. */
static void
put_history(struct text *text, const struct shown *shown)
{
	const float *history = shown->tracks[VALUE_BUSY]->history;
	size_t known = COLUMNS;

	while (known && isnan(history[MAX_WIDTH - known]))
		known--;
	if (!known)
		return;
	text_put(text, GAP "\n" FAINT);
	text_repeat(text, "▁", COLUMNS - known);
	text_put(text, END "<span color='" ACCENT_COLOR "' alpha='75%'>");
	put_graph(text, shown, VALUE_BUSY, known);
	text_put(text, END);
}

/* Takes back the gap at `before` if no row has followed it; starts another. */
static size_t
next_section(struct text *text, size_t before, bool is_last)
{
	if (text->length == before + strlen(GAP))
		text_cut(text, before);
	before = text->length;
	text_put(text, is_last ? "" : GAP);
	return before;
}

static void
put_remarks(struct tooltip *tooltip, struct text *text,
            const struct shown *shown, bool in_full)
{
	const struct gpu *gpu = shown->gpu;

	text_cut(&tooltip->room, 0);
	format_render_own(&tooltip->room, &tooltip->reasons, "{throttle|or:}",
	                  PLAIN, shown);
	put_remark(text, "Throttled: ", text_string(&tooltip->room));
	put_remark(text, "Held open by ", gpu->holders);
	put_remark(text, "", gpu->note);
	if (gpu->doubt.why) {
		char lead[NAME_SIZE + 8] = "An estimate: ";

		if (!isnan(gpu->at_most))
			PRINT(lead, "An estimate, at most %d%%: ",
			      (int)(gpu->at_most + 0.5));
		put_remark(text, lead, gpu->doubt.why);
		put_remark(text, "For an exact figure: ", gpu->doubt.cure);
	} else if (in_full && gpu->partial && !gpu->note[0]) {
		put_remark(text, "", "Only your own processes are counted");
	}
}

static void
put_lead(struct tooltip *tooltip, struct text *text, const struct shown *shown)
{
	size_t section;

	put_history(text, shown);
	section = next_section(text, text->length, false);
	rows_engines(text, shown->gpu);
	rows_usage(text, shown, VALUE_MEM);
	rows_usage(text, shown, VALUE_POWER);
	section = next_section(text, section, false);
	rows_sensors(text, shown);
	section = next_section(text, section, false);
	rows_processes(text, shown->gpu, true);
	section = next_section(text, section, false);
	put_remarks(tooltip, text, shown, true);
	next_section(text, section, true);
}

static void
put_device(struct tooltip *tooltip, struct text *text,
           const struct shown *shown, bool is_lead)
{
	if (text->length > strlen("<tt>")) {
		text_put(text, "\n<span alpha='20%'>");
		text_repeat(text, "─", COLUMNS);
		text_put(text, END "\n");
	}
	put_heading(tooltip, text, shown);
	if (shown->gpu->state == STATE_ASLEEP)
		return;
	if (is_lead) {
		put_lead(tooltip, text, shown);
		return;
	}
	rows_engines(text, shown->gpu);
	rows_processes(text, shown->gpu, false);
	put_remarks(tooltip, text, shown, false);
}

static void
put_built_in(struct tooltip *tooltip, struct text *text,
             const struct view *view)
{
	text_put(text, "<tt>");
	if (view->lead->serial)
		put_device(tooltip, text, view->lead, true);
	else if (!view->count)
		text_put(text, "<b>gpubar</b>");
	for (size_t i = 0; i < view->count; i++)
		if (view->devices[i] != view->lead)
			put_device(tooltip, text, view->devices[i], false);
	put_remark(text, "", view->snapshot->note);
	text_put(text, "</tt>");
}

static void
put_users_own(struct text *text, const struct view *view,
              const struct format *format)
{
	for (size_t i = 0; i < view->count; i++) {
		size_t before = text->length;

		text_put(text, before ? "\n" : "");
		format_render(text, format, view->devices[i]);
		if (text->length == before + (before > 0))
			text_cut(text, before);
	}
	if (!format->count || !view->snapshot->note[0])
		return;
	text_put(text, text->length ? "\n<i>" : "<i>");
	escape_text(text, PANGO, view->snapshot->note);
	text_put(text, "</i>");
}

void
tooltip_render(struct tooltip *tooltip, struct text *text,
               const struct layout *layout)
{
	const struct view *view = &layout->view;

	if (layout->formats[TOOLTIP_FORMAT].tokens)
		put_users_own(text, view, &layout->formats[TOOLTIP_FORMAT]);
	else
		put_built_in(tooltip, text, view);
}

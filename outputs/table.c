#include <strings.h>

#include "table.h"

#define LINE_BAR (IS_BAR | COLORS_IN_LINE)

/* clang-format off */
/* These outputs are a line of text, so they need no file of their own. */
static const struct output
	plain    = { "plain",    .markup = PLAIN },
	pango    = { "pango",    .markup = PANGO,    HAS_CLASSES },
	polybar  = { "polybar",  .markup = POLYBAR,  LINE_BAR },
	lemonbar = { "lemonbar", .markup = LEMONBAR, LINE_BAR, .longest = 4000 },
	tmux     = { "tmux",     .markup = TMUX,     LINE_BAR, .draws_every_ns = SECOND },
	xmobar   = { "xmobar",   .markup = XMOBAR,   LINE_BAR };
/* clang-format on */

/* What config.mk leaves out of the build is NULL here. */
extern const struct output OPTIONAL waybar_output, OPTIONAL i3bar_output,
	OPTIONAL i3blocks_output, OPTIONAL i3status_rs_output,
	OPTIONAL yambar_output, OPTIONAL json_output, OPTIONAL merge_output,
	OPTIONAL list_output, OPTIONAL report_output;

static const struct output *const rows[MAX_OUTPUTS - 1] = {
	&plain,
	&waybar_output,
	&i3bar_output,
	&i3blocks_output,
	&i3status_rs_output,
	&polybar,
	&lemonbar,
	&tmux,
	&xmobar,
	&pango,
	&yambar_output,
	&json_output,
	&merge_output,
	&list_output,
	&report_output,
};

/* Whether the output is built. The Makefile gives OUTPUTS as " a b c ". */
static bool
is_chosen(const struct output *output)
{
	char word[NAME_SIZE];

	if (!output)
		return false;
	PRINT(word, " %s ", output->name);
	return output->render || strstr(OUTPUTS, word);
}

const struct output *
outputs_find(const char *name)
{
	for (size_t i = 0; i < LENGTH(rows); i++)
		if (rows[i] &&
		    (!strcasecmp(name, rows[i]->name) ||
		     (rows[i]->alias && !strcasecmp(name, rows[i]->alias))))
			return is_chosen(rows[i]) ? rows[i] : NULL;
	return NULL;
}

const char **
outputs_names(const char *names[MAX_OUTPUTS])
{
	size_t count = 0;

	for (size_t i = 0; i < LENGTH(rows); i++)
		if (is_chosen(rows[i]) && rows[i]->name[0] != '-')
			names[count++] = rows[i]->name;
	names[count] = NULL;
	return names;
}

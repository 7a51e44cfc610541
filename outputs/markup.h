/*
 * Escapes and colours for each bar's markup. Outside text, such as a process's
 * name, must never become a tag: in polybar, a tag can run a command.
 */
#pragma once

#include "text.h"

enum markup {
	PLAIN,
	PANGO,
	BARE_PANGO, /* with nothing that JSON would escape */
	POLYBAR,
	LEMONBAR,
	TMUX,
	XMOBAR,
	MARKUP_COUNT,
};

/*
 * Adds outside text: cut to `most` columns, padded to `width` as in printf, and
 * escaped, with bad UTF-8 and control characters replaced. SIZE_MAX and 0 leave
 * its length alone. Returns its columns, less the padding.
 */
size_t escape_value(struct text *text, enum markup markup, const char *value,
                    int width, size_t most);
void escape_text(struct text *text, enum markup markup, const char *value);
/* Adds a stretch of the user's format, in which markup stays markup. */
void escape_literal(struct text *text, enum markup markup, const char *literal);
/*
 * Pango shows nothing if tags do not match, so in that case this turns all the
 * tags from `start` on into text.
 */
void escape_broken_tags(struct text *text, enum markup markup, size_t start);
/* What ends a row, where the markup can have several. */
const char *newline(enum markup markup);
/* What starts a tag when a brace follows it; 0 if the markup has none. */
char tag_sign(enum markup markup);
/* These go around text. A colour is #rrggbb, #rrggbbaa, or "" for none. */
void color_start(struct text *text, enum markup markup, const char *color);
void color_end(struct text *text, enum markup markup, const char *color);
/* Where tags do not nest, sets the colour again after each end past `start`. */
void color_resume(struct text *text, enum markup markup, const char *color,
                  size_t start);

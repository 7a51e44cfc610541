/* A growing string, and how outside text goes into each bar's markup. */
#ifndef TEXT_H
#define TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REPLACEMENT "\xef\xbf\xbd"

/* Zeroed is empty. */
struct text {
	char *data;
	size_t length, room;
};

enum markup {
	PLAIN,
	PANGO,
	BARE_PANGO, /* with nothing that JSON would escape */
	POLYBAR,
	LEMONBAR,
	TMUX,
};

/* text.c */
const char *text_string(const struct text *text);
void text_cut(struct text *text, size_t length);
void text_add(struct text *text, const char *bytes, size_t length);
void text_put(struct text *text, const char *string);
void text_repeat(struct text *text, const char *string, size_t times);
/* Rounds, and never asks the locale. */
void text_number(struct text *text, double number, int decimals);
/* Makes `kept` equal to `text`; false if it already was. */
bool text_update(struct text *kept, const struct text *text);
/* The length of the character at `string`; 0 if that is not valid UTF-8. */
size_t utf8_decode(const char *string, uint32_t *code);

/* escape.c */
/*
 * Adds outside text: mended, cut to `most` characters, padded to `width` as in
 * printf, and escaped. SIZE_MAX and 0 leave its length alone.
 */
void escape_value(struct text *text, enum markup markup, const char *value,
                  int width, size_t most);
void escape_text(struct text *text, enum markup markup, const char *value);
/* Adds a stretch of the user's format, in which markup stays markup. */
void escape_literal(struct text *text, enum markup markup, const char *literal,
                    size_t length);
/* What starts a tag when a brace follows it; 0 if the markup has none. */
char tag_sign(enum markup markup);

#endif

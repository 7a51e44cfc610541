/* A growing string. */
#pragma once

#include "base/util.h"

#define REPLACEMENT "\xef\xbf\xbd"
#define NUMBER_ROOM 32

/* Zeroed is empty. */
struct text {
	char *data;
	size_t length, room;
};

const char *text_string(const struct text *text);
void text_cut(struct text *text, size_t length);
void text_repeat(struct text *text, const char *string, size_t times);
/* Adds the blanks that `used` columns lack of `columns`. */
void text_pad(struct text *text, size_t columns, size_t used);
/* Rounds, and never asks the locale. The result lies somewhere in `room`. */
const char *spell_number(char room[static NUMBER_ROOM], double number,
                         int decimals);
void text_number(struct text *text, double number, int decimals);
/* Makes `kept` equal to `text`; false if it already was. */
bool text_update(struct text *kept, const struct text *text);
/* The width on the screen. It needs a locale with UTF-8 for its characters. */
size_t code_columns(uint32_t code);
size_t utf8_columns(const char *string);
/* The length of the character at `string`; 0 if that is not valid UTF-8. */
size_t utf8_decode(const char *string, uint32_t *code);

/* These are inline because a tooltip is made of a hundred short pieces. */

/* Makes the text longer, and returns where the new bytes go. */
static inline char *
text_extend(struct text *text, size_t length)
{
	if (text->length + length >= text->room)
		text->data = reserve(text->data, &text->room,
		                     text->length + length + 1, 1);
	text->length += length;
	text->data[text->length] = '\0';
	return text->data + text->length - length;
}

static inline void
text_add(struct text *text, const char *bytes, size_t length)
{
	memcpy(text_extend(text, length), bytes, length);
}

static inline void
text_put(struct text *text, const char *string)
{
	text_add(text, string, strlen(string));
}

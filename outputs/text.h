/* A growing string, and its characters. */
#pragma once

#include <wchar.h>

#include "base/util.h"

#define REPLACEMENT "\xef\xbf\xbd"
#define LAST_CODE 0x10ffff

/* Zeroed is empty. */
struct text {
	char *data;
	size_t length, room;
};

const char *text_string(const struct text *text);
void text_cut(struct text *text, size_t length);
void text_add(struct text *text, const char *bytes, size_t length);
void text_put(struct text *text, const char *string);
/* Like text_put, but each byte that is not valid UTF-8 becomes U+FFFD. */
void text_put_mended(struct text *text, const char *string);
void text_printf(struct text *text, const char *format, ...) PRINTF(2);
void text_repeat(struct text *text, const char *string, size_t times);
/* Makes `kept` equal to `text`; false if it already was. */
bool text_update(struct text *kept, const struct text *text);

/* The length of the character at `string`; 0 if that is not valid UTF-8. */
size_t utf8_decode(const char *string, uint32_t *code);
/* Writes up to four bytes, and returns how many. */
size_t utf8_encode(char *to, uint32_t code);
/* The width on the screen. */
size_t code_columns(uint32_t code);
size_t utf8_columns(const char *string);

/* Nudges a number so that printf rounds a half up. Negatives and -0 give 0. */
static inline double
half_up(double number)
{
	return number > 0 ? number * (1 + 4e-16) : 0;
}

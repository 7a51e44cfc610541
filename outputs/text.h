/* A growing string. */
#pragma once

#include "util.h"

#define REPLACEMENT "\xef\xbf\xbd"

/* Zeroed is empty. */
struct text {
	char *data;
	size_t length, room;
};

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

/* Text from outside stays text: in polybar, a tag can run a command. */
#include <stdlib.h>
#include <string.h>

#include "text.h"

bool
is_control(uint32_t code)
{
	/* Also line breaks, and what would reverse the rest of the line. */
	return code < ' ' || (code >= 0x7f && code < 0xa0) ||
	       (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

char
tag_sign(enum markup markup)
{
	if (markup == TMUX)
		return '#';
	return markup == POLYBAR || markup == LEMONBAR ? '%' : '\0';
}

/* What stands for the character in a value; NULL if it stands for itself. */
static const char *
escaped(const struct text *text, enum markup markup, uint32_t code)
{
	/* Some waybars rewrite every \x, even after an escaped backslash. */
	static const char *const entities[] = {
		['&'] = "&amp;",  ['<'] = "&lt;",   ['>'] = "&gt;",
		['"'] = "&quot;", ['\''] = "&#39;", ['\\'] = "&#92;",
	};

	switch (markup) {
	case PANGO:
	case BARE_PANGO:
		return code <= '\\' ? entities[code] : NULL;
	case POLYBAR:
		/* It has no escape, but an empty tag can part the two signs. */
		return code == '{' && text->length &&
		                       text->data[text->length - 1] == '%'
		               ? "%{O0}{"
		               : NULL;
	case LEMONBAR:
		return code == '%' ? "%%" : NULL;
	case TMUX:
		return code == '#' ? "##" : NULL;
	default:
		return NULL;
	}
}

static size_t
count_characters(const char *value, size_t most)
{
	size_t count = 0;

	for (uint32_t code; *value && count < most; count++) {
		size_t length = utf8_decode(value, &code);

		value += length ? length : 1;
	}
	return count;
}

void
escape_value(struct text *text, enum markup markup, const char *value,
             int width, size_t most)
{
	size_t least = (size_t)abs(width);
	size_t count = width ? count_characters(value, most) : 0;
	size_t padding = least > count ? least - count : 0;
	const char *pending = value;

	if (width > 0)
		text_repeat(text, " ", padding);
	for (uint32_t code; *value && most; most--) {
		size_t length = utf8_decode(value, &code);
		const char *instead = REPLACEMENT;

		/* Whether a brace needs escaping depends on what precedes it.
		 */
		if (code == '{') {
			text_add(text, pending, (size_t)(value - pending));
			pending = value;
		}
		if (length && !is_control(code))
			instead = escaped(text, markup, code);
		if (instead) {
			text_add(text, pending, (size_t)(value - pending));
			text_put(text, instead);
		}
		value += length ? length : 1;
		if (instead)
			pending = value;
	}
	text_add(text, pending, (size_t)(value - pending));
	if (width < 0)
		text_repeat(text, " ", padding);
}

void
escape_text(struct text *text, enum markup markup, const char *value)
{
	escape_value(text, markup, value, 0, SIZE_MAX);
}

static bool
ends_inside_tag(const struct text *text)
{
	const char *open = strrchr(text_string(text), '<');

	return open && !strchr(open, '>');
}

void
escape_literal(struct text *text, enum markup markup, const char *literal,
               size_t length)
{
	size_t signs = 0;

	for (size_t i = 0; i < length; i++) {
		char c = literal[i];

		signs = c == tag_sign(markup) ? signs + 1 : 0;
		if (c == '\\' && (markup == PANGO || markup == BARE_PANGO))
			text_put(text, "&#92;");
		else if (c == '"' && markup == BARE_PANGO)
			text_put(text, ends_inside_tag(text) ? "'" : "&quot;");
		else
			text_add(text, &c, 1);
	}
	/* A sign left over would join whatever comes next. */
	if (signs % 2 && markup != POLYBAR)
		text_add(text, literal + length - 1, 1);
}

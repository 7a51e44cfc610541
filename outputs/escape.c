#include "escape.h"

static bool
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

/* Most text needs no care in any markup. */
static size_t
harmless_length(const char *value, size_t most)
{
	/* clang-format off */
	static const bool is_harmless[256] = {
		[' '] = true, ['(' ... ';'] = true, ['?' ... '['] = true, [']' ... 'z'] = true,
	};
	/* clang-format on */
	size_t length = 0;

	while (is_harmless[(unsigned char)value[length]])
		length++;
	return length < most ? length : most;
}

/* Returns how many characters it took. */
static size_t
put_characters(struct text *text, enum markup markup, const char *value,
               size_t most)
{
	size_t count = 0;

	while (*value && count < most) {
		size_t length = harmless_length(value, most - count);
		const char *instead = NULL;
		uint32_t code;

		count += length ? length : 1;
		if (!length) {
			length = utf8_decode(value, &code);
			instead = !length || is_control(code)
			                  ? REPLACEMENT
			                  : escaped(text, markup, code);
		}
		if (instead)
			text_put(text, instead);
		else
			text_add(text, value, length);
		value += length ? length : 1;
	}
	return count;
}

void
escape_value(struct text *text, enum markup markup, const char *value,
             int width, size_t most)
{
	size_t start = text->length, least = (size_t)abs(width);
	size_t count = put_characters(text, markup, value, most);

	if (count >= least)
		return;
	if (width > 0)
		text_cut(text, start);
	text_repeat(text, " ", least - count);
	if (width > 0)
		put_characters(text, markup, value, most);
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

	if (markup == PANGO && !memchr(literal, '\\', length)) {
		text_add(text, literal, length);
		return;
	}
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

#include "markup.h"

#define MOST_DEPTH 64 /* of tags within tags */
#define ALPHA_AT strlen("#rrggbb")

/* clang-format off */
static const struct {
	const char *start, *middle, *end; /* of a colour's tags */
	enum { NO_ALPHA, ALPHA_FIRST, ALPHA_LAST } alpha;
	char sign; /* starts a tag when a brace follows; or 0 */
} markups[MARKUP_COUNT] = {
	[PANGO]      = { "<span color='", "'>", "</span>",    ALPHA_LAST,  0 },
	[BARE_PANGO] = { "<span color='", "'>", "</span>",    ALPHA_LAST,  0 },
	[POLYBAR]    = { "%{F",           "}",  "%{F-}",      ALPHA_FIRST, '%' },
	[LEMONBAR]   = { "%{F",           "}",  "%{F-}",      ALPHA_FIRST, '%' },
	[TMUX]       = { "#[fg=",         "]",  "#[default]", NO_ALPHA,    '#' },
	[XMOBAR]     = { "<fc=",          ">",  "</fc>",      NO_ALPHA,    0 },
};
/* clang-format on */

void
color_start(struct text *text, enum markup markup, const char *color)
{
	if (*color && markups[markup].start)
		text_printf(
			text, "%s#%s%.6s%s%s", markups[markup].start,
			markups[markup].alpha == ALPHA_FIRST ? color + ALPHA_AT
							     : "",
			color + 1,
			markups[markup].alpha == ALPHA_LAST ? color + ALPHA_AT
							    : "",
			markups[markup].middle);
}

void
color_end(struct text *text, enum markup markup, const char *color)
{
	if (*color && markups[markup].end)
		text_put(text, markups[markup].end);
}

void
color_resume(struct text *text, enum markup markup, const char *color,
             size_t start)
{
	const char *end = markups[markup].end, *found;

	while (*color && tag_sign(markup) &&
	       (found = strstr(text->data + start, end))) {
		char *rest = must(strdup(found + strlen(end)));

		text_cut(text, text->length - strlen(rest));
		color_start(text, markup, color);
		start = text->length;
		text_put(text, rest);
		free(rest);
	}
}

const char *
newline(enum markup markup)
{
	return markup == BARE_PANGO ? "&#10;" : "\n";
}

static bool
is_control(uint32_t code)
{
	/* Unicode's line breaks count too, and marks that reverse the text. */
	return code < ' ' || (code >= 0x7f && code < 0xa0) ||
	       (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

char
tag_sign(enum markup markup)
{
	return markups[markup].sign;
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
		/* polybar has no escape, but an empty tag can part % and {. */
		return code == '{' && text->length &&
		                       text->data[text->length - 1] == '%'
		               ? "%{O0}{"
		               : NULL;
	case LEMONBAR:
		return code == '%' ? "%%" : NULL;
	case TMUX:
		return code == '#' ? "##" : NULL;
	case XMOBAR:
		return code == '<' ? "<raw=1:</>" : NULL;
	default:
		return NULL;
	}
}

/* Returns how many columns it took. */
static size_t
put_characters(struct text *text, enum markup markup, const char *value,
               size_t most)
{
	size_t count = 0;

	while (*value) {
		uint32_t code;
		size_t length = utf8_decode(value, &code);
		bool is_fit = length && !is_control(code);
		const char *instead =
			is_fit ? escaped(text, markup, code) : REPLACEMENT;
		size_t columns = is_fit ? code_columns(code) : 1;

		if (columns > most - count)
			break;
		count += columns;
		if (instead)
			text_put(text, instead);
		else
			text_add(text, value, length);
		value += length ? length : 1;
	}
	return count;
}

size_t
escape_value(struct text *text, enum markup markup, const char *value,
             int width, size_t most)
{
	size_t start = text->length, least = (size_t)abs(width);
	size_t count = put_characters(text, markup, value, most);

	if (count >= least)
		return count;
	if (width > 0)
		text_cut(text, start);
	text_repeat(text, " ", least - count);
	if (width > 0)
		put_characters(text, markup, value, most);
	return count;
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

/* Whether what follows &# is a valid character's number and a semicolon. */
static bool
is_character(const char *at)
{
	bool is_hex = *at == 'x';
	size_t length = strspn(at += is_hex, is_hex ? "0123456789abcdefABCDEF"
	                                            : "0123456789");
	unsigned long code = strtoul(at, NULL, is_hex ? 16 : 10);

	return length && at[length] == ';' && code && code <= LAST_CODE &&
	       code >> 11 != 0xd800 >> 11 && code >> 1 != 0xfffe >> 1;
}

/* Whether the & or < starts one of Pango's entities or tags. */
static bool
starts_pango(const char *at)
{
	static const char names[] =
		" &amp; &lt; &gt; &quot; &apos; <a <b <big <i <markup <s <small <span <sub <sup <tt <u ";
	const char *name = at + 1 + (*at == '<' && at[1] == '/');
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz");
	char word[16];

	if (*at == '&' && *name == '#')
		return is_character(name + 1);
	if (!name[length] || !strchr(*at == '&' ? ";" : "> /\n", name[length]))
		return false;
	PRINT(word, " %c%.*s ", *at, (int)length + (*at == '&'), name);
	return length < 8 && strstr(names, word);
}

/* What stands for a character of the user's in Pango; NULL if itself. */
static const char *
pango_literal(const struct text *text, enum markup markup, const char *at)
{
	if (*at == '\\' || ((*at == '&' || *at == '<') && !starts_pango(at)))
		return escaped(text, markup, (uint32_t)*at);
	if (markup == PANGO)
		return NULL;
	if (*at == '"')
		return ends_inside_tag(text) ? "'" : "&quot;";
	if (*at == '\n')
		return newline(markup);
	return *at == '\t' ? "&#9;" : NULL;
}

void
escape_literal(struct text *text, enum markup markup, const char *literal)
{
	size_t signs = 0;

	for (const char *at = literal; *at; at++) {
		const char *instead = NULL;

		signs = *at == tag_sign(markup) ? signs + 1 : 0;
		if (markup == PANGO || markup == BARE_PANGO)
			instead = pango_literal(text, markup, at);
		else if (markup == XMOBAR && !at[1])
			instead = escaped(text, markup, (unsigned char)*at);
		if (instead)
			text_put(text, instead);
		else
			text_add(text, at, 1);
	}
	/* Double a lone % or # at the end, or it would join what follows. */
	if (signs % 2 && markup != POLYBAR)
		text_add(text, &markups[markup].sign, 1);
}

/* Whether each tag ends, and is closed, in the right order. */
static bool
has_sound_tags(const char *at)
{
	const char *open[MOST_DEPTH];
	size_t depth = 0;

	while ((at = strchr(at, '<'))) {
		const char *name = at + 1 + (at[1] == '/');
		size_t length = strcspn(name, "> /\n");

		at = name + strcspn(name, "<>");
		if (*at != '>' || depth == MOST_DEPTH)
			return false;
		if (name[-1] == '<' && at[-1] != '/')
			open[depth++] = name;
		else if (name[-1] == '/' &&
		         (!depth || strcspn(open[--depth], "> \n") != length ||
		          strncmp(open[depth], name, length) != 0))
			return false;
	}
	return !depth;
}

void
escape_broken_tags(struct text *text, enum markup markup, size_t start)
{
	char *broken;

	if ((markup != PANGO && markup != BARE_PANGO) ||
	    has_sound_tags(text_string(text) + start))
		return;
	broken = must(strdup(text->data + start));
	text_cut(text, start);
	for (const char *at = broken; *at; at++)
		if (*at == '<')
			text_put(text, "&lt;");
		else
			text_add(text, at, 1);
	free(broken);
}

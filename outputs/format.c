/* A format string, checked and cut into tokens once. */
#include <stdlib.h>
#include <string.h>

#include "view.h"

#define MAX_DECIMALS 6

static char fault[2 * NOTE_SIZE];

static bool
parse_size(const char **at, int *size)
{
	uint64_t number;

	if (!parse_u64(at, &number) || number > MAX_WIDTH)
		return false;
	*size = (int)number;
	return true;
}

/* What follows the colon: [-][width][.precision][n][F] */
static bool
parse_modifiers(struct token *token, const char *at, const char *end)
{
	enum type type = token->placeholder->type;
	bool is_left = *at == '-';

	at += is_left;
	if (*at >= '0' && *at <= '9' && !parse_size(&at, &token->width))
		return false;
	if (is_left)
		token->width = -token->width;
	if (*at == '.' && (at++, !parse_size(&at, &token->precision)))
		return false;
	for (; at < end && type < STRING; at++) {
		if (*at == 'n')
			token->bare = true;
		else if (*at == 'F' && type == DEGREES)
			token->fahrenheit = true;
		else
			return false;
	}
	return at == end &&
	       (type == STRING ||
	        token->precision <= (type < STRING ? MAX_DECIMALS : -1));
}

static bool
parse_field(struct token *token)
{
	const char *name = token->start + 1;
	const char *end = token->start + token->length - 1;
	size_t length = strcspn(name, ":}");
	const struct placeholder *row = placeholders;

	while (row->name && (strlen(row->name) != length ||
	                     strncmp(row->name, name, length) != 0))
		row++;
	token->placeholder = row;
	if (!row->name) {
		PRINT(fault, "unknown placeholder {%.*s}; there are",
		      (int)at_most(40, (double)length), name);
		for (row = placeholders; row->name; row++)
			APPEND(fault, " {%s}", row->name);
		return false;
	}
	if (name + length == end ||
	    parse_modifiers(token, name + length + 1, end))
		return true;
	PRINT(fault,
	      "cannot use %.*s: after the colon come a width up to %d, .N for "
	      "up to %d decimals or a text's length, n for a bare number, and F "
	      "for {temp}",
	      (int)at_most(40, (double)token->length), token->start, MAX_WIDTH,
	      MAX_DECIMALS);
	return false;
}

/* Sets the token's kind and the length of its source; false on a fault. */
static bool
parse_token(struct token *token, char sign, size_t *depth)
{
	const char *at = token->start, *close;

	token->length = 2;
	if ((*at == '{' || *at == '}') && at[1] == *at) {
		token->kind = TEXT;
	} else if (*at == '{' && at[1] == '?') {
		token->kind = GROUP;
		++*depth;
	} else if (*at == '?' && at[1] == '}' && *depth) {
		token->kind = GROUP_END;
		--*depth;
	} else if (*at == '}') {
		PRINT(fault, "a } closes nothing; write }} for a brace");
		return false;
	} else if (*at == '{' ||
	           (*at == sign && at[1] == '{' && at[2] != '{')) {
		if (!(close = strchr(at, '}'))) {
			PRINT(fault,
			      "a { is never closed; write {{ for a brace");
			return false;
		}
		token->kind = *at == '{' ? FIELD : TAG;
		token->length = (size_t)(close + 1 - at);
		return token->kind == TAG || parse_field(token);
	} else {
		token->kind = LITERAL;
		token->length = 1;
	}
	return true;
}

static const char *
check_characters(const char *source, bool multiline)
{
	uint32_t code;

	if (strlen(source) > MAX_FORMAT) {
		PRINT(fault, "the format is over %d bytes", MAX_FORMAT);
		return fault;
	}
	for (size_t length; *source; source += length) {
		if (!(length = utf8_decode(source, &code)))
			return "the format is not valid UTF-8";
		if (code < ' ' &&
		    !(multiline && (code == '\n' || code == '\t')))
			return "the format holds a newline, a tab or another "
			       "control character";
	}
	return NULL;
}

const char *
format_parse(struct format *format, const char *source, enum markup markup,
             bool multiline)
{
	const char *wrong = check_characters(source, multiline);
	size_t depth = 0, count = 0;
	struct token *tokens;

	*format = (struct format){ .markup = markup };
	if (wrong)
		return wrong;
	format->tokens = tokens =
		must(calloc(strlen(source) + 1, sizeof(*tokens)));
	while (*source) {
		struct token token = { .start = source, .precision = -1 };

		if (!parse_token(&token, tag_sign(markup), &depth))
			return fault;
		source += token.length;
		if (token.kind == FIELD)
			format->wants |= token.placeholder->wants;
		if (count && tokens[count - 1].kind == LITERAL &&
		    token.kind == LITERAL)
			tokens[count - 1].length++;
		else
			tokens[count++] = token;
	}
	format->count = count;
	return depth ? "a {? is never closed by ?}" : NULL;
}

#include "format.h"
#include "placeholder.h"

#define MAX_FORMAT 2048
#define MAX_DECIMALS 6
#define COMPLAIN(...) (print_at(fault, FAULT_SIZE, 0, __VA_ARGS__), false)

struct token {
	enum { LITERAL, TEXT, TAG, FIELD, GROUP, GROUP_END } kind;
	const char *start;
	size_t length;
	struct field field;
};

static bool
parse_size(const char **at, int *size)
{
	uint64_t number;

	if (!parse_u64(at, &number) || number > MAX_WIDTH)
		return false;
	*size = (int)number;
	return true;
}

/* What follows the colon: [-][width][.precision][n][F][~] */
static bool
parse_modifiers(struct field *field, const char *at, const char *end)
{
	enum type type = field->placeholder->type;
	bool is_left = *at == '-';

	at += is_left;
	if (*at >= '0' && *at <= '9' && !parse_size(&at, &field->width))
		return false;
	if (is_left)
		field->width = -field->width;
	if (*at == '.' && (at++, !parse_size(&at, &field->precision)))
		return false;
	for (; at < end && type < STRING; at++) {
		if (*at == 'n')
			field->bare = true;
		else if (*at == 'F' && type == DEGREES)
			field->fahrenheit = true;
		else if (*at == '~' && type == LOAD)
			field->marked = true;
		else
			return false;
	}
	return at == end &&
	       (type == STRING ||
	        field->precision <= (type < STRING ? MAX_DECIMALS : -1));
}

static bool
parse_field(struct token *token, char *fault)
{
	const char *name = token->start + 1;
	const char *end = token->start + token->length - 1;
	size_t length = strcspn(name, ":}");
	const struct placeholder *row = placeholders;

	while (row->name && (strlen(row->name) != length ||
	                     strncmp(row->name, name, length) != 0))
		row++;
	token->field = (struct field){ .placeholder = row, .precision = -1 };
	if (!row->name) {
		print_at(fault, FAULT_SIZE, 0,
		         "unknown placeholder {%.*s}; there are",
		         (int)at_most(40, (double)length), name);
		for (row = placeholders; row->name; row++)
			print_at(fault, FAULT_SIZE, strlen(fault), " {%s}",
			         row->name);
		return false;
	}
	return name + length == end ||
	       parse_modifiers(&token->field, name + length + 1, end) ||
	       COMPLAIN(
		       "cannot use %.*s: after the colon come a width up to %d, "
		       ".N for up to %d decimals or a text's length, n for a bare "
		       "number, F for {temp}, and ~ for {busy}",
		       (int)at_most(40, (double)token->length), token->start,
		       MAX_WIDTH, MAX_DECIMALS);
}

/* Sets the token's kind and the length of its source; false on a fault. */
static bool
parse_token(struct token *token, char sign, size_t *depth, char *fault)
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
		return COMPLAIN("a } closes nothing; write }} for a brace");
	} else if (*at == '{' ||
	           (*at == sign && at[1] == '{' && at[2] != '{')) {
		if (!(close = strchr(at, '}')))
			return COMPLAIN(
				"a { is never closed; write {{ for a brace");
		token->kind = *at == '{' ? FIELD : TAG;
		token->length = (size_t)(close + 1 - at);
		return token->kind == TAG || parse_field(token, fault);
	} else {
		token->kind = LITERAL;
		token->length = 1;
	}
	return true;
}

static bool
check_characters(const char *source, bool multiline, char *fault)
{
	uint32_t code;

	if (strlen(source) > MAX_FORMAT)
		return COMPLAIN("the format is over %d bytes", MAX_FORMAT);
	for (size_t length; *source; source += length) {
		if (!(length = utf8_decode(source, &code)))
			return COMPLAIN("the format is not valid UTF-8");
		if (code < ' ' &&
		    !(multiline && (code == '\n' || code == '\t')))
			return COMPLAIN("the format holds a newline, a tab or "
			                "another control character");
	}
	return true;
}

bool
format_parse(struct format *format, const char *source, enum markup markup,
             bool multiline, char fault[FAULT_SIZE])
{
	size_t depth = 0, count = 0;
	struct token *tokens;

	*format = (struct format){ .markup = markup };
	if (!check_characters(source, multiline, fault))
		return false;
	format->value = must(calloc(1, sizeof(*format->value)));
	format->tokens = tokens =
		must(calloc(strlen(source) + 1, sizeof(*tokens)));
	while (*source) {
		struct token token = { .start = source };

		if (!parse_token(&token, tag_sign(markup), &depth, fault))
			return false;
		source += token.length;
		if (token.kind == FIELD)
			format->wants |= token.field.placeholder->wants;
		if (count && tokens[count - 1].kind == LITERAL &&
		    token.kind == LITERAL)
			tokens[count - 1].length++;
		else
			tokens[count++] = token;
	}
	format->count = count;
	return !depth || COMPLAIN("a {? is never closed by ?}");
}

void
format_finish(struct format *format)
{
	if (format->value)
		free(format->value->data);
	free(format->value);
	free(format->tokens);
}

static bool
put_field(struct text *text, const struct format *format,
          const struct field *field, const struct shown *shown)
{
	struct text *value = format->value;
	size_t most = SIZE_MAX;

	text_cut(value, 0);
	put_value(value, field, shown);
	if (value->length && field->placeholder->type == STRING &&
	    field->precision >= 0)
		most = (size_t)field->precision;
	escape_value(text, format->markup, value->length ? value->data : "n/a",
	             field->width, most);
	return value->length;
}

void
format_render(struct text *text, const struct format *format,
              const struct shown *shown)
{
	/* Where each open group starts; each takes two bytes of the format. */
	size_t starts[MAX_FORMAT / 2];
	size_t unknown = 0; /* the depth of a group that is to be left out */
	size_t depth = 0;

	for (size_t i = 0; i < format->count; i++) {
		const struct token *token = &format->tokens[i];

		switch (token->kind) {
		case LITERAL:
			escape_literal(text, format->markup, token->start,
			               token->length);
			break;
		case TEXT:
			escape_value(text, format->markup, token->start, 0, 1);
			break;
		case TAG:
			text_add(text, token->start, token->length);
			break;
		case FIELD:
			if (!put_field(text, format, &token->field, shown) &&
			    !unknown)
				unknown = depth;
			break;
		case GROUP:
			starts[depth++] = text->length;
			break;
		case GROUP_END:
			if (depth && depth-- == unknown) {
				text_cut(text, starts[depth]);
				unknown = 0;
			}
			break;
		}
	}
}

void
format_render_own(struct text *text, struct format *format, const char *source,
                  enum markup markup, const struct shown *shown)
{
	char fault[FAULT_SIZE];

	if (!format->tokens &&
	    !format_parse(format, source, markup, true, fault))
		die("%s", fault);
	format_render(text, format, shown);
}

#include "outputs/scale.h"
#include "details.h"
#include "format.h"
#include "show.h"

#define MAX_FORMAT 2048

struct token {
	/* MARKUP is the user's markup; TEXT is escaped; TAG passes as is. */
	enum { MARKUP, TEXT, TAG, FIELD, GROUP, GROUP_END } kind;
	char *text;
	struct field field;
};

/* Whether %{ or #{ starts a bar's tag, and not a placeholder, group or {{. */
static bool
starts_tag(const char *at, enum markup markup)
{
	if (*at != tag_sign(markup) || at[1] != '{' || at[2] == '{')
		return false;
	/* tmux's #{?...} starts like a group, but does not end with ?}. */
	if (at[2] == '?')
		return markup == TMUX &&
		       at[1 + span_outside_braces(at + 2, "}")] != '?';
	return value_find(at + 2, strcspn(at + 2, ":|}")) == ROW_COUNT;
}

static bool
starts_token(const char *at, enum markup markup, size_t depth)
{
	return !*at || *at == '{' || *at == '}' ||
	       (*at == '?' && at[1] == '}' && depth) || starts_tag(at, markup);
}

static void
note_field(struct format *format, const struct field *field)
{
	format->wants |= value_wants(field->value);
	format->placeholders |= WANT(field->value);
	format->colored |= field->colored ? WANT(field->value) : 0;
	format->has_rows |= values[field->value].type == TABLE;
	if (field->colored || field->shape)
		format->wants |= scale_wants(field->value);
}

/* Adds the token at *source, and moves past it. */
static bool
parse_token(struct format *format, const char **source, size_t *depth,
            struct dialect dialect)
{
	struct token *token = &format->tokens[format->count++];
	const char *at = *source;
	size_t length = 2, margin = 0; /* margin: a brace to cut off each end */

	if ((*at == '{' || *at == '}') && at[1] == *at) {
		*token = (struct token){ TEXT, .text = must(strndup(at, 1)) };
	} else if (*at == '{' && at[1] == '?') {
		token->kind = GROUP;
		++*depth;
	} else if (*at == '?' && at[1] == '}' && *depth) {
		token->kind = GROUP_END;
		--*depth;
	} else if (*at == '}') {
		return REFUSE("a } closes nothing; write }} for a brace");
	} else if (starts_token(at, dialect.markup, *depth)) {
		token->kind = *at == '{' ? FIELD : TAG;
		margin = token->kind == FIELD;
		length = 2 - margin;
		length += span_outside_braces(at + length, "}");
		if (!at[length++])
			return REFUSE(
				"a { is never closed; write {{ for a brace");
	} else {
		for (length = 1;
		     !starts_token(at + length, dialect.markup, *depth);)
			length++;
	}
	*source += length;
	if (!token->text)
		token->text = must(strndup(at + margin, length - 2 * margin));
	if (token->kind == MARKUP && !parse_escapes(token->text, dialect))
		return false;
	format->has_rows |= token->kind == MARKUP && strchr(token->text, '\n');
	if (token->kind != FIELD)
		return true;
	if (!field_parse(&token->field, token->text, dialect))
		return false;
	note_field(format, &token->field);
	return true;
}

static bool
check_characters(const char *source, bool multiline)
{
	uint32_t code;

	if (strlen(source) > MAX_FORMAT)
		return REFUSE("the format is over %d bytes", MAX_FORMAT);
	for (size_t length; *source; source += length) {
		if (!(length = utf8_decode(source, &code)))
			return REFUSE("the format is not valid UTF-8");
		if (code < ' ' &&
		    !(multiline && (code == '\n' || code == '\t')))
			return REFUSE("the format holds a newline, a tab or "
			              "another control character");
	}
	return true;
}

static void
start(struct format *format, enum markup markup, size_t most_tokens)
{
	*format = (struct format){ .markup = markup };
	format->tokens = must(calloc(most_tokens, sizeof(*format->tokens)));
}

bool
format_parse(struct format *format, const char *source, struct dialect dialect)
{
	size_t depth = 0;

	start(format, dialect.markup, strnlen(source, MAX_FORMAT) + 1);
	if (!check_characters(source, dialect.takes_raw_newlines))
		return false;
	while (*source)
		if (!parse_token(format, &source, &depth, dialect))
			return false;
	return !depth || REFUSE("a {? is never closed by ?}");
}

void
format_quote(struct format *format, const char *text, enum markup markup,
             bool is_markup)
{
	start(format, markup, 1);
	format->tokens[format->count++] =
		(struct token){ is_markup ? MARKUP : TEXT,
		                .text = must(strdup(text)) };
}

bool
format_parse_text(struct format *format, const char *source,
                  struct dialect dialect)
{
	format_quote(format, source, dialect.markup, true);
	return check_characters(source, dialect.takes_raw_newlines) &&
	       parse_escapes(format->tokens->text, dialect);
}

void
format_finish(struct format *format)
{
	for (size_t i = 0; i < format->count; i++)
		free(format->tokens[i].text);
	free(format->tokens);
}

/* False if the field is unknown. */
static bool
render_field(struct text *text, const struct format *format, struct field field,
             const struct shown *shown)
{
	field.colored &= format->colored != 0;
	return (values[field.value].type == TABLE &&
	        details_put(text, format->markup, field.value, shown)) ||
	       show_field(text, format->markup, &field, shown);
}

void
format_render(struct text *text, const struct format *format,
              const struct shown *shown)
{
	/* Where each open group starts; each takes two bytes of the format. */
	size_t starts[MAX_FORMAT / 2];
	size_t unknown = 0; /* the depth of a group that is to be left out */
	size_t depth = 0, first = text->length;

	for (size_t i = 0; i < format->count; i++) {
		const struct token *token = &format->tokens[i];

		switch (token->kind) {
		case MARKUP:
			escape_literal(text, format->markup, token->text);
			break;
		case TEXT:
			escape_text(text, format->markup, token->text);
			break;
		case TAG:
			text_put(text, token->text);
			break;
		case FIELD:
			if (!render_field(text, format, token->field, shown) &&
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
	escape_broken_tags(text, format->markup, first);
}

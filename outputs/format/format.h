/* A format string: checked and cut into tokens once, then filled in. */
#pragma once

#include "field.h"

/* Zeroed is not set, and renders nothing. */
struct format {
	struct token *tokens;
	size_t count;
	enum markup markup;
	uint64_t wants;
	uint64_t placeholders; /* a WANT bit for each one that it uses */
	uint64_t colored;      /* the same, for those with the color filter */
	bool has_rows;         /* it may give several lines */
};

/* False after a usage error. */
bool format_parse(struct format *format, const char *source,
                  struct dialect dialect);
/* Like format_parse, for a text in which a brace is only a brace. */
bool format_parse_text(struct format *format, const char *source,
                       struct dialect dialect);
/* A format that shows just this text: as markup, or else escaped. */
void format_quote(struct format *format, const char *text, enum markup markup,
                  bool is_markup);
void format_render(struct text *text, const struct format *format,
                   const struct shown *shown);
void format_finish(struct format *format);

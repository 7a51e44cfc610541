/* A format string: checked and cut into tokens once, then filled in. */
#pragma once

#include "escape.h"
#include "view.h"

#define FAULT_SIZE 1024

/* Zeroed is not set, and renders nothing. */
struct format {
	struct token *tokens;
	size_t count;
	enum markup markup;
	uint64_t wants;
	struct text *value; /* room for one, before it is escaped */
};

/* False with what is wrong in `fault`. The source must outlive the format. */
bool format_parse(struct format *format, const char *source, enum markup markup,
                  bool multiline, char fault[FAULT_SIZE]);
/* Renders one of gpubar's own, which it parses into `format` the first time. */
void format_render_own(struct text *text, struct format *format,
                       const char *source, enum markup markup,
                       const struct shown *shown);
void format_render(struct text *text, const struct format *format,
                   const struct shown *shown);
void format_finish(struct format *format);

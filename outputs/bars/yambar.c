/* -o yambar: sets of tags for its script module. */
#include <unistd.h>

#include "outputs/protocol.h"

static void
put_tag(struct text *set, const char *name, const char *type, const char *value)
{
	text_put(set, name);
	text_put(set, "|");
	text_put(set, type);
	text_put(set, "|");
	text_put(set, value);
	text_put(set, "\n");
}

/* An unknown number is 0, or yambar would show the name of its tag. */
static void
put_number(struct text *set, enum value value, const struct gpu *gpu)
{
	const struct value_row *row = &values[value];
	double number = known_max(0, find_number(gpu, &value));
	char room[NUMBER_ROOM];

	put_tag(set, row->name, row->type <= PERCENT ? "range:0-100" : "int",
	        spell_number(room, row->type == BYTES ? number / MIB : number,
	                     0));
}

static void
render(void *text, struct text *set, const struct layout *layout)
{
	const struct gpu *gpu = layout->view.lead->gpu;
	uint64_t used = WANT(VALUE_BUSY);
	char room[NUMBER_ROOM];
	enum level level;

	text_cut(text, 0);
	level = line_render(text, layout, 0);
	put_tag(set, "text", "string", text_string(text));
	put_tag(set, "class", "string", level_names[level]);
	put_tag(set, "estimated", "bool", gpu->doubt.why ? "true" : "false");
	put_tag(set, "pid", "int", spell_number(room, getpid(), 0));
	for (size_t i = 0; i < TOOLTIP_FORMAT; i++)
		used |= layout->formats[i].placeholders;
	for (enum value each = 0; each < ROW_COUNT; each++)
		if (used & WANT(each) && values[each].type < STRING)
			put_number(set, each, gpu);
}

const struct output yambar_output = {
	.name = "yambar",
	.flags = IS_BAR,
	.size = sizeof(struct text),
	.longest = 900, /* more can corrupt its heap */
	.render = render,
};

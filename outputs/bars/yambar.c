/* -o yambar: sets of tags for its script module. */
#include <unistd.h>

#include "outputs/protocol.h"

static void
render(void *text, struct text *set, const struct layout *layout)
{
	const struct gpu *gpu = layout->view.lead->gpu;
	uint64_t used = WANT(VALUE_BUSY);
	enum level level;

	text_cut(text, 0);
	level = line_render(text, layout, 0);
	text_printf(
		set,
		"text|string|%s\nclass|string|%s\nestimated|bool|%s\npid|int|%d\n",
		text_string(text), level_names[level],
		gpu->doubt.why ? "true" : "false", getpid());
	for (size_t i = 0; i < TOOLTIP_FORMAT; i++)
		used |= layout->formats[i].placeholders;
	for (enum value each = 0; each < NUMBER_COUNT; each++) {
		const struct value_row *row = &values[each];
		double number = find_number(gpu, &(enum value){ each });

		/* yambar has no n/a for a number, so an unknown one is 0. */
		if (used & WANT(each) && row->type < STRING)
			text_printf(set, "%s|%s|%.0f\n", row->name,
			            row->type <= PERCENT ? "range:0-100"
			                                 : "int",
			            half_up(row->type == BYTES ? number / MIB
			                                       : number));
	}
}

const struct output yambar_output = {
	.name = "yambar",
	.flags = IS_BAR,
	.size = sizeof(struct text),
	.longest = 900, /* more can corrupt yambar's heap */
	.render = render,
};

/* -o i3blocks: a block with format=json. */

#include "block.h"

/* i3blocks 1.4 passes on its own stdin, whose clicks are not ours to read. */
static bool
is_version_1_5(void)
{
	const char *interval = getenv("BLOCK_INTERVAL");

	return interval && !strcmp(interval, "persist");
}

static void
render(void *state, struct text *line, const struct layout *layout)
{
	struct block *block = state;
	const char *color =
		layout->view.style->colors[block_render(block, layout)];

	/* To hide a block, 1.5 needs an empty line, and 1.4 an empty text. */
	if (block->full.length || !is_version_1_5())
		encode_finish(line, block_encode(block, color));
}

const struct output i3blocks_output = {
	.name = "i3blocks",
	.markup = BARE_PANGO,
	.flags = IS_BAR,
	.size = sizeof(struct block),
	.longest = 1000,
	.render = render,
	.takes_input = is_version_1_5,
	.feed = block_feed,
};

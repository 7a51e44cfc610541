/* -o i3bar: the whole status line of i3bar or swaybar. */
#include <unistd.h>

#include "block.h"

static void
render(void *block, struct text *line, const struct layout *layout)
{
	encode_finish(line, block_encode_each(block, layout));
	text_put(line, ",");
}

static void
header(void *block, struct text *line)
{
	(void)block;
	block_header(line, must(json_tokener_parse(
				   "{\"version\":1,\"click_events\":true}")));
}

static bool
takes_input(void)
{
	return !isatty(STDIN_FILENO);
}

const struct output i3bar_output = {
	.name = "i3bar",
	.alias = "swaybar",
	.markup = PANGO,
	.flags = IS_BAR,
	.size = sizeof(struct block),
	.render = render,
	.header = header,
	.takes_input = takes_input,
	.feed = block_feed,
};

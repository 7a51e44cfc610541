/* -o tmux: a #() in its status line. */
#include "outputs/protocol.h"

const struct output tmux_output = {
	.name = "tmux",
	.markup = TMUX,
	.flags = IS_BAR | COLORS_IN_LINE,
	.draws_every_ns = SECOND,
};

/* -o tmux: a #() in its status line. */
#include "outputs/protocol.h"

const struct output tmux_output = {
	.name = "tmux",
	.markup = TMUX,
	.flags = IS_BAR,
	.tags = { "#[fg=", "]", "#[default]" },
	.draws_every_ns = SECOND,
};

/* -o lemonbar: lines for its standard input. */
#include "outputs/protocol.h"

const struct output lemonbar_output = {
	.name = "lemonbar",
	.markup = LEMONBAR,
	.flags = IS_BAR | COLORS_IN_LINE,
	.longest = 4000,
};

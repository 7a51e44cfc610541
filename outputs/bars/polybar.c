/* -o polybar: a custom/script module with tail = true. */
#include "outputs/protocol.h"

const struct output polybar_output = {
	.name = "polybar",
	.markup = POLYBAR,
	.flags = IS_BAR | COLORS_IN_LINE,
};

/* -o xmobar: lines for its CommandReader. */
#include "outputs/protocol.h"

const struct output xmobar_output = {
	.name = "xmobar",
	.markup = XMOBAR,
	.flags = IS_BAR | COLORS_IN_LINE,
};

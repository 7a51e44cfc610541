/* -o plain: text with no markup, for scripts and dwm. */
#include "outputs/protocol.h"

const struct output plain_output = {
	.name = "plain",
};

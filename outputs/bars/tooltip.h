/* waybar's tooltip. The built-in one leaves out what a driver lacks. */
#pragma once

#include "outputs/line.h"

/* Starts zeroed. */
struct tooltip {
	struct format load, reasons;
	struct text room;
};

/* In Pango, with newlines. */
void tooltip_render(struct tooltip *tooltip, struct text *text,
                    const struct layout *layout);

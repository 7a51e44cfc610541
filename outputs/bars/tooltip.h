/* waybar's tooltip. The built-in one leaves out what a driver lacks. */
#pragma once

#include "outputs/line.h"

/* Starts zeroed. */
struct tooltip {
	struct format load, reasons;
	struct text room, words, shown_words;
	double shown[MAX_DEVICES][5]; /* the values that it last showed */
};

/* In Pango, with newlines. */
void tooltip_render(struct tooltip *tooltip, struct text *text,
                    const struct layout *layout);
/* Whether a tooltip is worth a repaint of a bar whose line stands still. */
bool tooltip_is_due(struct tooltip *tooltip, const struct layout *layout);

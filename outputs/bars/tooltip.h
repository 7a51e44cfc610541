/* waybar's tooltip. The built-in one leaves out what a driver lacks. */
#pragma once

#include "outputs/format/line.h"

#define QUIET_PERCENT 10 /* under this load, a device is not really in use */

/* In Pango, with newlines. */
void tooltip_render(struct text *text, const struct layout *layout);
/* {engines} or {processes}, for a tooltip of the user's. */
table_writer tooltip_table;

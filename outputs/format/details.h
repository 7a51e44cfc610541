/* All that is known of a device, as a grid of text: the built-in tooltip. */
#pragma once

#include "field.h"

#define QUIET_PERCENT 10 /* under this load, a device is not really in use */

/* Adds {details}, {engines} or {processes}. False if that is empty. */
bool details_put(struct text *text, enum markup markup, enum value table,
                 const struct shown *shown);
/* Adds the details of every device, starting with the one on the line. */
void details_put_all(struct text *text, enum markup markup,
                     const struct view *view);

/* The video memory of an Intel card, which its driver tells only by ioctl. */
#pragma once

#include "backends/devices/device.h"

/*
 * VALUE_MEM or VALUE_MEM_TOTAL in bytes; or UNKNOWN, with the reason in the
 * verdict. Asking wakes the card.
 */
double regions_read(const struct device *dev, enum value value,
                    struct verdict *verdict);

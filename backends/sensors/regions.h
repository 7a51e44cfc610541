/* The video memory of an Intel card, which its driver tells only by ioctl. */
#pragma once

#include "backends/devices/device.h"

/*
 * Returns the bytes in use, and sets *total. UNKNOWN is a failure and ABSENT a
 * refusal, with the reason in the verdict. Asking wakes the card.
 */
double regions_read(const struct device *dev, double *total,
                    struct verdict *verdict);

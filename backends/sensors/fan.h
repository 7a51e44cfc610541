/* Reads an Arc's fan without spoiling the figure of another gpubar. */
#pragma once

/* In rpm. `fd` is as fs_read's `kept`, and `last` the figure before. */
double fan_read(int *fd, const char *dir, const char *name, double last);

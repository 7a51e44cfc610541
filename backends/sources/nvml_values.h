/* An NVIDIA GPU's memory, clocks, temperatures, power and fan. */
#pragma once

#include "backends/reading.h"
#include "nvml_calls.h"

/* Starts zeroed. */
struct nvml_values {
	double last[VALUE_COUNT];
	uint64_t steady_ns, wants; /* of the last read of the limits */
};

/* Fills in the wanted ones of `value`. */
void nvml_values_read(struct nvml_values *kept, struct nvml *nvml,
                      uint64_t wants, double *value, uint64_t now_ns);

/*
 * Calls into NVIDIA's library. Each wakes the GPU, and returns 0 or the
 * library's error. A function that the library lacks is an error like another.
 */
#pragma once

#include "base/snapshot.h"

enum {
	NVML_UNINITIALIZED = 1,
	NVML_NOT_SUPPORTED = 3,
	NVML_NO_PERMISSION = 4,
	NVML_NOT_FOUND = 6,
	NVML_TOO_SMALL = 7,
	NVML_NO_FUNCTION = 13,
	NVML_GPU_LOST = 15,
	NVML_MISMATCH = 18,
};

/* The parameters that a function takes after the device, named in order. */
enum nvml_form {
	NVML_ANSWER,
	NVML_WHICH_ANSWER,
	NVML_ANSWER_MORE, /* a second number, which is of no use here */
	NVML_TEXT_SIZE,
	NVML_COUNT_LIST,
	NVML_LIST_COUNT_SINCE,
	NVML_WHICH_SINCE_TYPE_COUNT_LIST,
};

struct nvml_call {
	const char *function; /* its name, less the prefix nvmlDeviceGet */
	enum nvml_form form;
	int which;
	uint64_t since_us;
};

struct nvml {
	char id[ID_SIZE]; /* the PCI address; under WSL, dxg and the index */
	void *library, *function;
	bool is_started; /* the library, until it is shut down */
	void *handle;    /* NULL unless it is started */
	void *items;     /* of the last list */
};

/* NULL, or why the library cannot be loaded. */
const char *nvml_open_library(struct nvml *nvml, const char *id);
/* How many GPUs the library knows of. */
unsigned nvml_count(void) OPTIONAL;
int nvml_attach(struct nvml *nvml);
void nvml_detach(struct nvml *nvml);
const char *nvml_describe(struct nvml *nvml, int error);
int nvml_get(struct nvml *nvml, struct nvml_call call, void *answer,
             size_t size);
#define NVML_GET(nvml, name, answer)                                           \
	nvml_get(nvml, (struct nvml_call){ .function = (name) }, &(answer),    \
	         sizeof(answer))
/* `*items` is valid until the next list. On an error `*count` is 0. */
int nvml_list(struct nvml *nvml, struct nvml_call call, void **items,
              unsigned *count, size_t item_size);

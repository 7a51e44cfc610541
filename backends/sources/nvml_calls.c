#include <dlfcn.h>

#include "backends/system/stall.h"
#include "backends/system/trace.h"
#include "nvml_calls.h"

#define USUAL_ROOM 128

/* Calls the library's function of that name, whose parameters are `types`. */
#define CALL(name, types, ...)                                                 \
	((nvml->function = dlsym(nvml->library, name))                         \
	         ? (__extension__(int(*) types) nvml->function)(__VA_ARGS__)   \
	         : NVML_NO_FUNCTION)

/* If all names fail, the first is tried again, so the error names that one. */
const char *
nvml_open_library(struct nvml *nvml, const char *id)
{
	static const char *const names[] = { NVML_LIBRARIES };

	COPY_STRING(nvml->id, id);
	for (size_t i = 0; i < LENGTH(names); i++)
		if ((nvml->library = dlopen(names[i], RTLD_LAZY)))
			return NULL;
	if ((nvml->library = dlopen(names[0], RTLD_LAZY)))
		return NULL;
	return trace_is_on() ? last_part(dlerror()) : dlerror();
}

/* Logs a call for --report, and returns its error. */
static int
traced(const struct nvml *nvml, struct nvml_call call, int error,
       const void *answer, size_t size)
{
	char path[PATH_SIZE];

	if (trace_is_on()) {
		PRINT(path, "nvml/%s/nvmlDeviceGet%s", nvml->id, call.function);
		if (call.form == NVML_WHICH_ANSWER && call.which)
			APPEND(path, ".%d", call.which);
		trace_numbers(path, error, answer, sizeof(unsigned),
		              size / sizeof(unsigned));
	}
	return error;
}

static int
start(struct nvml *nvml)
{
	struct call call = stall_begin();
	int error = CALL("nvmlInit_v2", (void), );

	nvml->is_started = !error;
	stall_end(call);
	trace_numbers("nvml/nvmlInit_v2", error, NULL, 0, 0);
	return error;
}

unsigned
nvml_count(void)
{
	struct nvml *nvml = &(struct nvml){ 0 };
	unsigned count = 0;
	int error;

	if (nvml_open_library(nvml, "") || start(nvml))
		return 0;
	error = CALL("nvmlDeviceGetCount_v2", (unsigned *), &count);
	trace_numbers("nvml/nvmlDeviceGetCount_v2", error, &count,
	              sizeof(count), 1);
	nvml_detach(nvml);
	return error ? 0 : count;
}

int
nvml_attach(struct nvml *nvml)
{
	bool has_address = strchr(nvml->id, ':');
	const char *index = nvml->id + strcspn(nvml->id, "0123456789");
	struct nvml_call call = { .function = has_address
		                                      ? "HandleByPciBusId_v2"
		                                      : "HandleByIndex_v2" };
	int error = nvml->is_started ? 0 : start(nvml);
	struct call watched;
	void *handle = NULL;

	if (error)
		return error;
	watched = stall_begin();
	if (has_address)
		error = CALL("nvmlDeviceGetHandleByPciBusId_v2",
		             (const char *, void **), nvml->id, &handle);
	else
		error = CALL("nvmlDeviceGetHandleByIndex_v2",
		             (unsigned, void **),
		             (unsigned)strtoul(index, NULL, 10), &handle);
	stall_end(watched);
	nvml->handle = handle;
	if (traced(nvml, call, error, NULL, 0))
		nvml_detach(nvml);
	return error;
}

void
nvml_detach(struct nvml *nvml)
{
	struct call call;

	if (!nvml->is_started)
		return;
	nvml->is_started = false;
	nvml->handle = NULL;
	call = stall_begin();
	(void)CALL("nvmlShutdown", (void), );
	stall_end(call);
}

const char *
nvml_describe(struct nvml *nvml, int error)
{
	const char *(*describe)(int) = __extension__(const char *(*)(int))
		dlsym(nvml->library, "nvmlErrorString");

	return describe ? describe(error) : "failure";
}

/* `count` is the room in `answer`: in bytes for a text, in items for a list. */
static int
invoke(struct nvml *nvml, struct nvml_call call, void *answer, unsigned *count)
{
	char name[64] = "nvmlDeviceGet";
	void *device = nvml->handle;
	unsigned unused;

	APPEND(name, "%s", call.function);
	switch (call.form) {
	case NVML_WHICH_ANSWER:
		return CALL(name, (void *, int, void *), device, call.which,
		            answer);
	case NVML_ANSWER_MORE:
		return CALL(name, (void *, void *, unsigned *), device, answer,
		            &unused);
	case NVML_TEXT_SIZE:
		return CALL(name, (void *, void *, unsigned), device, answer,
		            *count);
	case NVML_COUNT_LIST:
		return CALL(name, (void *, unsigned *, void *), device, count,
		            answer);
	case NVML_LIST_COUNT_SINCE:
		return CALL(name, (void *, void *, unsigned *, uint64_t),
		            device, answer, count, call.since_us);
	case NVML_WHICH_SINCE_TYPE_COUNT_LIST:
		return CALL(
			name,
			(void *, int, uint64_t, unsigned *, unsigned *, void *),
			device, call.which, call.since_us, &unused, count,
			answer);
	default:
		return CALL(name, (void *, void *), device, answer);
	}
}

int
nvml_get(struct nvml *nvml, struct nvml_call call, void *answer, size_t size)
{
	struct call watched = stall_begin();
	int error = invoke(nvml, call, answer, &(unsigned){ (unsigned)size });

	stall_end(watched);
	return traced(nvml, call, error, answer, size);
}

int
nvml_list(struct nvml *nvml, struct nvml_call call, void **items,
          unsigned *count, size_t item_size)
{
	int error = NVML_TOO_SMALL;

	*count = 0;
	/* A failed try gives the count, and more may come meanwhile. */
	for (int tries = 0; tries < 2 && error == NVML_TOO_SMALL; tries++) {
		struct call watched;

		free(nvml->items);
		*items = nvml->items =
			must(calloc(*count += USUAL_ROOM, item_size));
		watched = stall_begin();
		error = invoke(nvml, call, *items, count);
		stall_end(watched);
	}
	*count = error ? 0 : *count;
	return traced(nvml, call, error, *items, *count * item_size);
}

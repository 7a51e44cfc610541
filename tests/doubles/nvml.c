/*
 * A double of NVIDIA's library, written from its documented interface. Values
 * are the files in $UMOCKDEV_DIR/nvml: a missing one is "not supported", and a
 * negative one is that error. Each call is logged in nvml/calls. A call blocks
 * for as long as there is a file nvml/NAME.blocks.
 *
 * A replayed report gives whole answers instead, in nvml/ID/FUNCTION.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
	UNINITIALIZED = 1,
	NOT_SUPPORTED = 3,
	NOT_FOUND = 6,
	INSUFFICIENT_SIZE = 7,
	VERSION_MISMATCH = 25
};

typedef unsigned long long u64;

struct utilization {
	unsigned gpu, memory;
};

struct temperature {
	unsigned version, sensor, celsius;
};

struct field {
	unsigned id, scope;
	u64 time_stamp, latency;
	unsigned type;
	int error;
	unsigned value, high_half;
};

struct sample {
	u64 time_stamp, value;
};

struct memory_v1 {
	u64 total, free, used;
};

struct memory_v2 {
	unsigned version;
	u64 total, reserved, free, used;
};

struct process_info {
	unsigned pid;
	u64 used_gpu_memory;
	unsigned gpu_instance, compute_instance;
};

struct process_sample {
	unsigned pid;
	u64 time_stamp;
	unsigned sm, mem, enc, dec;
};

static _Atomic int blocked_calls;
static int users;
static FILE *node;

static FILE *
open_file(const char *name, const char *mode)
{
	char path[512];

	snprintf(path, sizeof(path), "%s/nvml/%s", getenv("UMOCKDEV_DIR"),
	         name);
	return fopen(path, mode);
}

/* False if there is no such answer. `size` is the room, and then the use. */
static bool
recorded(const char *id, const char *function, void *answer, size_t *size,
         int *error)
{
	char name[256], word[32];
	size_t used = 0;
	FILE *file;

	snprintf(name, sizeof(name), "%s/%s", id, function);
	if (!(file = open_file(name, "r")))
		return false;
	for (*error = 0; fscanf(file, "%31s", word) == 1;
	     used += sizeof(unsigned)) {
		unsigned number = (unsigned)strtoul(word, NULL, 10);

		if (!strncmp(word, "errno=", 6))
			*error = (int)strtol(word + 6, NULL, 10);
		else if (answer && used < *size)
			memcpy((char *)answer + used, &number, sizeof(number));
		else
			*error = INSUFFICIENT_SIZE;
	}
	fclose(file);
	*size = used;
	return true;
}

#define REPLAY(id, answer, count)                                              \
	do {                                                                   \
		size_t bytes = *(count) * sizeof(*(answer));                   \
		int failure;                                                   \
		if (recorded(id, __func__, answer, &bytes, &failure)) {        \
			*(count) = (unsigned)(bytes / sizeof(*(answer)));      \
			return failure;                                        \
		}                                                              \
	} while (0)
#define REPLAY_ONE(id, answer)                                                 \
	unsigned one = 1;                                                      \
	REPLAY(id, answer, &one)

/* The real library's clean-up takes a lock that a blocked call holds. */
__attribute__((destructor)) static void
clean_up(void)
{
	while (blocked_calls)
		usleep(10000);
}

static int
answer(const char *name, unsigned *value)
{
	FILE *file = open_file("calls", "a");
	char text[32] = "";
	long number;

	fprintf(file, "%s\n", name);
	fclose(file);
	snprintf(text, sizeof(text), "%s.blocks", name);
	blocked_calls++;
	while ((file = open_file(text, "r"))) {
		fclose(file);
		usleep(10000);
	}
	blocked_calls--;
	if (!users && strcmp(name, "init") != 0)
		return UNINITIALIZED;
	if (!(file = open_file(name, "r")))
		return NOT_SUPPORTED;
	number = fgets(text, sizeof(text), file) ? strtol(text, NULL, 10) : 0;
	fclose(file);
	*value = (unsigned)number;
	return number < 0 ? (int)-number : 0;
}

int
nvmlInit_v2(void)
{
	REPLAY_ONE(".", &users);
	int error = answer("init", &(unsigned){ 0 });

	if (!error && !users++)
		node = open_file("../dev/nvidia0", "r");
	return error;
}

int
nvmlShutdown(void)
{
	answer("shutdown", &(unsigned){ 0 });
	if (!users)
		return UNINITIALIZED;
	if (!--users && node)
		fclose(node);
	return 0;
}

const char *
nvmlErrorString(int error)
{
	return error == 18 ? "Driver/library version mismatch" : "Error";
}

int
nvmlDeviceGetHandleByPciBusId_v2(const char *id, void **device)
{
	*device = (void *)id;
	REPLAY_ONE(id, &users);
	return answer(id, &(unsigned){ 0 });
}

int
nvmlDeviceGetName(void *device, char *name, unsigned size)
{
	REPLAY(device, name, &size);
	snprintf(name, size, "NVIDIA Double");
	return answer("init", &(unsigned){ 0 });
}

int
nvmlDeviceGetUtilizationRates(void *device, struct utilization *rates)
{
	REPLAY_ONE(device, rates);
	rates->memory = 99;
	return answer("gpu", &rates->gpu);
}

#define SIMPLE(function, name)                                                 \
	int function(void *device, unsigned *value)                            \
	{                                                                      \
		REPLAY_ONE(device, value);                                     \
		return answer(name, value);                                    \
	}
#define WITH_MORE(function, name)                                              \
	int function(void *device, unsigned *value, unsigned *period_us)       \
	{                                                                      \
		REPLAY_ONE(device, value);                                     \
		*period_us = 167000;                                           \
		return answer(name, value);                                    \
	}
/* Past the first, a kind has its number after a dot, as in clock.2. */
#define OF_KIND(function, name)                                                \
	int function(void *device, int which, unsigned *value)                 \
	{                                                                      \
		return of_kind(device, __func__, name, which, value);          \
	}

static int
of_kind(const char *id, const char *function, const char *name, int which,
        unsigned *value)
{
	size_t size = sizeof(*value);
	char key[64];
	int error;

	snprintf(key, sizeof(key), which ? "%s.%d" : "%s", function, which);
	if (recorded(id, key, value, &size, &error))
		return error;
	snprintf(key, sizeof(key), which ? "%s.%d" : "%s", name, which);
	return answer(key, value);
}

int
nvmlDeviceGetCount_v2(unsigned *count)
{
	REPLAY_ONE(".", count);
	return answer("count", count);
}

int
nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device)
{
	static const char *const ids[] = { "dxg0", "dxg1" };

	*device = (void *)ids[index % 2];
	REPLAY_ONE(*device, &users);
	return answer("count", &(unsigned){ 0 });
}

int
nvmlDeviceGetCurrentClocksThrottleReasons(void *device, u64 *mask)
{
	REPLAY_ONE(device, mask);
	unsigned low = 0;
	int error = answer("throttle", &low);

	*mask = low;
	return error;
}

int
nvmlDeviceGetFieldValues(void *device, int count, struct field *field)
{
	size_t size = (size_t)count * sizeof(*field);
	char name[64];
	int error;

	snprintf(name, sizeof(name), "%s.%d", __func__, count);
	if (recorded(device, name, field, &size, &error))
		return error;
	for (; count--; field++) {
		snprintf(name, sizeof(name), "field.%u", field->id);
		field->error = answer(name, &field->value);
	}
	return 0;
}

SIMPLE(nvmlDeviceGetEnforcedPowerLimit, "cap_milliwatts")
SIMPLE(nvmlDeviceGetPerformanceState, "pstate")
OF_KIND(nvmlDeviceGetMaxClockInfo, "max_clock")
OF_KIND(nvmlDeviceGetTemperatureThreshold, "threshold")
SIMPLE(nvmlDeviceGetPowerUsage, "milliwatts")
SIMPLE(nvmlDeviceGetDisplayActive, "display")
SIMPLE(nvmlDeviceGetFanSpeed, "fan")
SIMPLE(nvmlDeviceGetMinorNumber, "minor")
WITH_MORE(nvmlDeviceGetEccMode, "ecc")
WITH_MORE(nvmlDeviceGetMigMode, "mig")
WITH_MORE(nvmlDeviceGetEncoderUtilization, "encoder")
WITH_MORE(nvmlDeviceGetDecoderUtilization, "decoder")
OF_KIND(nvmlDeviceGetClockInfo, "clock")
OF_KIND(nvmlDeviceGetTemperature, "celsius")

int
nvmlDeviceGetTemperatureV(void *device, struct temperature *temperature)
{
	REPLAY_ONE(device, temperature);
	if (temperature->version != (sizeof(*temperature) | 1 << 24))
		return VERSION_MISMATCH;
	return answer("new_celsius", &temperature->celsius);
}

int
nvmlDeviceGetMemoryInfo_v2(void *device, struct memory_v2 *memory)
{
	REPLAY_ONE(device, memory);
	unsigned mib = 0;
	int error = answer("used_mib", &mib);

	if (memory->version != (sizeof(*memory) | 2 << 24))
		return VERSION_MISMATCH;
	*memory = (struct memory_v2){ memory->version, 8ULL << 30, 300 << 20,
		                      (u64)(8192 - 300 - mib) << 20,
		                      (u64)mib << 20 };
	return error;
}

int
nvmlDeviceGetMemoryInfo(void *device, struct memory_v1 *memory)
{
	REPLAY_ONE(device, memory);
	unsigned mib = 0;
	int error = answer("old_used_mib", &mib);

	*memory = (struct memory_v1){ 4ULL << 30, (u64)(4096 - mib) << 20,
		                      (u64)mib << 20 };
	return error;
}

/* Only the graphics list knows a process's memory. */
static int
list_process(const char *name, unsigned *count, struct process_info *list,
             u64 bytes)
{
	unsigned room = *count, pid;
	FILE *refusal = open_file("lists", "r");

	if (refusal) {
		fclose(refusal);
		return answer("lists", &(unsigned){ 0 });
	}
	*count = answer(name, &pid) ? 0 : 1;
	if (*count > room)
		return INSUFFICIENT_SIZE;
	if (*count)
		*list = (struct process_info){ pid, bytes, ~0U, ~0U };
	return 0;
}

int
nvmlDeviceGetGraphicsRunningProcesses_v2(void *device, unsigned *count,
                                         struct process_info *list)
{
	REPLAY(device, list, count);
	return list_process("pid", count, list, 300 << 20);
}

int
nvmlDeviceGetComputeRunningProcesses_v2(void *device, unsigned *count,
                                        struct process_info *list)
{
	REPLAY(device, list, count);
	return list_process("compute_pid", count, list, ~0ULL);
}

/* New samples follow the cursor, or with a file "timed" the wall clock. */
static u64
stamp(u64 since, unsigned ms_ago)
{
	struct timespec now;

	if (answer("timed", &(unsigned){ 0 }))
		return since;
	clock_gettime(CLOCK_REALTIME, &now);
	return (u64)now.tv_sec * 1000000 + (u64)now.tv_nsec / 1000 -
	       ms_ago * 1000ULL;
}

/* Like the real one, it adds stale, impossible and ownerless samples. */
int
nvmlDeviceGetProcessUtilization(void *device, struct process_sample *samples,
                                unsigned *count, u64 since)
{
	unsigned room = *count, pid, busy;
	u64 new_us = stamp(since, 0) + 1;

	REPLAY(device, samples, count);
	if (answer("pid", &pid) || answer("gpu", &busy) || !busy)
		return NOT_FOUND;
	*count = 4;
	if (!samples || room < 4)
		return INSUFFICIENT_SIZE;
	samples[0] = (struct process_sample){ pid, new_us, busy, 99, 0, 0 };
	samples[1] = (struct process_sample){ pid, since, 100, 0, 0, 0 };
	samples[3] = (struct process_sample){ 77, new_us, 50, 0, 0, 0 };
	samples[2] = (struct process_sample){ pid, new_us, 4000, 0, 0, 0 };
	return 0;
}

/* Six a second for "mean_ms", which alternate around the percentage "mean". */
int
nvmlDeviceGetSamples(void *device, int which, u64 since, unsigned *type,
                     unsigned *count, struct sample *samples)
{
	unsigned room = *count, mean, ms, swing;

	REPLAY(device, samples, count);
	if (which != 1 || answer("mean", &mean) || answer("mean_ms", &ms))
		return NOT_SUPPORTED;
	if (!ms)
		return NOT_FOUND;
	since = stamp(since, ms);
	*type = 1;
	swing = mean < 50 ? mean : 100 - mean;
	if ((*count = ms * 6 / 1000) > room)
		return INSUFFICIENT_SIZE;
	for (unsigned i = 0; i < *count; i++)
		samples[i] =
			(struct sample){ since + (i + 1) * 166667ULL,
			                 i % 2 ? mean + swing : mean - swing };
	return 0;
}

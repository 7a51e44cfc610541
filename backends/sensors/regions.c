/*
 * The render node is open only during the query, so it never stands in the way
 * of an unbind or a suspend. It is opened read-only, which no program that uses
 * a GPU does. So watch.c, in any copy of gpubar, can tell it from a client.
 */
#include <errno.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <xf86drm.h>

#include "backends/system/fs.h"
#include "backends/system/privilege.h"
#include "backends/system/stall.h"
#include "backends/system/trace.h"
#include "parsers.h"
#include "regions.h"

#define MAX_REGIONS 16
#define ON_DEVICE 1 /* the class of video memory, in both drivers */

/* libdrm has no header for xe. */
struct xe_query {
	uint64_t extensions;
	uint32_t query, size;
	uint64_t data, reserved[2];
};

#define XE_IOCTL_QUERY DRM_IOWR(DRM_COMMAND_BASE, struct xe_query)
#define XE_QUERY_REGIONS 1

/* Both drivers lay a region out alike. */
struct region {
	uint16_t class, instance;
	uint32_t unused;
	uint64_t total, part; /* part: used on xe, free on i915 */
	uint64_t reserved[8];
};

/* i915's header has four words, and must be zeroed. xe's is the last two. */
struct reply {
	uint32_t i915_count, unused, xe_count, unused_too;
	struct region regions[MAX_REGIONS];
};

struct answer {
	uint64_t total, used;
};

/* These two return 0 or an errno. */
static int
ask_i915(int node, struct reply *reply)
{
	struct drm_i915_query_item item = { DRM_I915_QUERY_MEMORY_REGIONS,
		                            sizeof(*reply), 0,
		                            (uintptr_t)reply };
	struct drm_i915_query query = { 1, 0, (uintptr_t)&item };

	if (drmIoctl(node, DRM_IOCTL_I915_QUERY, &query) < 0)
		return errno;
	return item.length < 0 ? -item.length : 0;
}

/* xe takes only a buffer of the exact size, which a first call gives. */
static int
ask_xe(int node, struct reply *reply)
{
	struct xe_query query = { .query = XE_QUERY_REGIONS,
		                  .data = (uintptr_t)&reply->xe_count };

	if (drmIoctl(node, XE_IOCTL_QUERY, &query) < 0)
		return errno;
	if (query.size > sizeof(*reply) - offsetof(struct reply, xe_count))
		return E2BIG;
	return drmIoctl(node, XE_IOCTL_QUERY, &query) < 0 ? errno : 0;
}

static int
ask(const struct device *dev, struct answer *answer)
{
	bool is_xe = !strcmp(dev->is.driver, "xe");
	struct reply reply = { 0 };
	char path[PATH_SIZE];
	struct call call;
	int node, error;

	/* Opening the card node could make gpubar the DRM master. */
	if (!dev->is.nodes[1][0])
		return ENOENT;
	PRINT(path, "/dev/dri/%s", dev->is.nodes[1]);
	call = stall_begin();
	node = fs_open(AT_FDCWD, path, 0);
	privilege_set(SWITCHED_ON);
	error = node < 0 ? -node : (is_xe ? ask_xe : ask_i915)(node, &reply);
	privilege_set(SWITCHED_OFF);
	fs_close(&node);
	stall_end(call);
	/* The regions past the reply's end are still zeroed. */
	for (const struct region *each = reply.regions;
	     each < reply.regions + MAX_REGIONS; each++) {
		if (each->class != ON_DEVICE)
			continue;
		answer->total += each->total;
		if (each->part <= each->total)
			answer->used +=
				is_xe ? each->part : each->total - each->part;
	}
	PRINT(path, "drm/%s", dev->is.nodes[1]);
	trace_numbers(path, error, answer, sizeof(uint64_t), 2);
	return error;
}

double
regions_read(const struct device *dev, double *total, struct verdict *verdict)
{
	struct answer answer = { 0 };
	int error = ask(dev, &answer);

	if (error || !answer.total) {
		PRINT(verdict->why, "cannot ask the render node: %s",
		      error ? strerror(error) : "it lists no video memory");
		return UNKNOWN;
	}
	*total = (double)answer.total;
	if (answer.used)
		return (double)answer.used;
	/* A driver always uses a little itself, so 0 is a refusal. */
	PRINT(verdict->why,
	      "the use is the sum of the visible processes', since %s",
	      privilege_set(SWITCHED_OFF) ? "this kernel does not tell it"
	                                  : "gpubar lacks CAP_PERFMON");
	privilege_advise(verdict);
	return ABSENT;
}

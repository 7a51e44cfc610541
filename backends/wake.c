#include "backends/power/pm.h"
#include "wake.h"

/* At gpubar's start, the last opener is known only if there is one holder. */
static void
find_opener(struct gpu *gpu, const struct processes *before, bool is_first)
{
	size_t at = 0; /* both lists are in order of pid */

	for (size_t i = 0; i < gpu->holders.count; i++) {
		const struct process *holder = &gpu->holders.each[i];

		while (at < before->count && before->each[at].pid < holder->pid)
			at++;
		if (is_first ? gpu->holders.count == 1
		             : at == before->count ||
		                       before->each[at].pid != holder->pid)
			gpu->opener = *holder;
	}
}

/* Holders are listed only for a device that can sleep, or for an idle card. */
static void
list_holders(struct wake *wake, struct gpu *gpu, const struct context *ctx,
             bool is_idle)
{
	struct processes before = gpu->holders;

	gpu->holders = wake->before;
	gpu->holders.count = 0;
	wake->before = before;
	if (ctx->request->wants & WANT_HOLDERS &&
	    (gpu->can_sleep || (ctx->dev->is.kind == KIND_DGPU && is_idle)) &&
	    scan_update(ctx->scan, ctx->now_ns))
		holders_list(&ctx->scan->holders, ctx->dev, ctx->primary->node,
		             &gpu->holders, ctx->now_ns);
}

void
wake_read(struct wake *wake, struct gpu *gpu, const struct context *ctx,
          const struct rest *rest, double load)
{
	uint64_t now_ns = ctx->now_ns, seconds;

	if (!wake->first_ns)
		wake->first_ns = now_ns;
	seconds = (now_ns - later(wake->first_ns, rest->woke_ns)) / SECOND;
	gpu->can_sleep = rest->slept_ns || gpu->keeper < BY_DISPLAY;
	wake->seconds =
		gpu->can_sleep && ctx->is_awake ? (double)seconds : UNKNOWN;

	/* A sleep clears the opener. A resume that spans a tick does not. */
	if ((rest->slept_ns > wake->last_ns && wake->was_awake) ||
	    gpu->state == STATE_ASLEEP)
		gpu->opener.pid = 0;
	wake->was_awake = ctx->is_awake;
	wake->last_ns = now_ns;
	list_holders(wake, gpu, ctx, load < IDLE_PERCENT);
	if (gpu->can_sleep && gpu->state == STATE_ACTIVE)
		find_opener(gpu, &wake->before, now_ns == wake->first_ns);

	/* Displays matter only in choosing which idle device to show. */
	if (ctx->scan->devices->count > 1 && gpu->state != STATE_ASLEEP &&
	    load < IDLE_PERCENT &&
	    (!wake->displays_ns || now_ns >= wake->displays_ns + STEADY_NS)) {
		wake->displays_ns = now_ns;
		gpu->has_display = ctx->primary->has_display ||
		                   pm_has_lit_display(ctx->dev);
	}
}

#include "backends/power/pm.h"
#include "wake.h"

/* At gpubar's start, the last opener is known only if there is one holder. */
static void
find_newcomers(struct wake *wake, struct gpu *gpu, bool is_first,
               bool has_slept)
{
	const struct processes *before = &wake->before;
	size_t at = 0;

	for (size_t i = 0; i < wake->holders.count; i++) {
		struct process *holder = &wake->holders.each[i];
		bool is_known;

		while (at < before->count && before->each[at].pid < holder->pid)
			at++;
		is_known = at < before->count &&
		           before->each[at].pid == holder->pid;
		holder->is_newcomer =
			is_known ? before->each[at].is_newcomer && !has_slept
				 : !is_first;
		if (is_first ? wake->holders.count == 1 : !is_known)
			gpu->opener = *holder;
	}
}

/* Holders are listed only for a device that can sleep, or for an idle card. */
static void
list_holders(struct wake *wake, const struct gpu *gpu,
             const struct context *ctx, bool is_idle)
{
	struct processes before = wake->holders;

	wake->holders = wake->before;
	wake->holders.count = 0;
	wake->before = before;
	if (ctx->request->wants & WANT_HOLDERS &&
	    (gpu->can_sleep || (ctx->dev->is.kind == KIND_DGPU && is_idle)) &&
	    scan_update(ctx->scan, ctx->now_ns))
		holders_list(&ctx->scan->holders, ctx->dev, ctx->primary->node,
		             &wake->holders, ctx->now_ns);
}

static void
add_holders(struct processes *list, const struct processes *all, bool newcomers)
{
	for (size_t i = 0; i < all->count; i++)
		if (all->each[i].is_newcomer == newcomers)
			*processes_add(list, 0) = all->each[i];
}

void
wake_read(struct wake *wake, struct gpu *gpu, const struct context *ctx,
          const struct rest *rest, double load)
{
	uint64_t now_ns = ctx->now_ns, seconds;
	/* A resume that spans a tick is no new sleep. */
	bool has_slept = (rest->slept_ns > wake->last_ns && wake->was_awake) ||
	                 gpu->state == STATE_ASLEEP;

	if (!wake->first_ns)
		wake->first_ns = now_ns;
	seconds = (now_ns - later(wake->first_ns, rest->woke_ns)) / SECOND;
	gpu->can_sleep = rest->slept_ns || gpu->keeper < BY_DISPLAY;
	wake->seconds =
		gpu->can_sleep && ctx->is_awake ? (double)seconds : UNKNOWN;

	if (has_slept)
		gpu->opener.pid = 0;
	wake->was_awake = ctx->is_awake;
	wake->last_ns = now_ns;
	list_holders(wake, gpu, ctx, load < IDLE_PERCENT);
	if (gpu->can_sleep && gpu->state == STATE_ACTIVE)
		find_newcomers(wake, gpu, now_ns == wake->first_ns, has_slept);
	/* Those who woke the device come before those who always hold it. */
	gpu->holders.count = 0;
	add_holders(&gpu->holders, &wake->holders, true);
	add_holders(&gpu->holders, &wake->holders, false);

	/* Displays matter only in choosing which idle device to show. */
	if (ctx->scan->devices->count > 1 && gpu->state != STATE_ASLEEP &&
	    load < IDLE_PERCENT &&
	    (!wake->displays_ns || now_ns >= wake->displays_ns + STEADY_NS)) {
		wake->displays_ns = now_ns;
		gpu->has_display = ctx->primary->has_display ||
		                   pm_has_lit_display(ctx->dev);
	}
}

/*
 * gpubar prints how busy a machine's GPUs and NPUs are, for a status bar.
 *
 * cli/ reads the options. Then data flows one way: at each tick backends/ fill
 * a snapshot (base/snapshot.h) and outputs/ print it. All that flows back is
 * the wants: the set of values that the output is showing. loop/ waits between
 * ticks, writes to stdout, and talks to other copies of gpubar.
 *
 * One thread does all the work. Another takes the loop over only if a driver
 * blocks that one, which is a stall: see backends/system/stall.c.
 */
#include <unistd.h>

#include "backends/sampler.h"
#include "backends/system/privilege.h"
#include "backends/system/stall.h"
#include "base/usage.h"
#include "cli/options.h"
#include "loop/peers.h"
#include "loop/relay.h"

#define FIRST_LINE_NS (250 * MS) /* from a baseline to the first line */
#define MOST_DELAYS 4            /* extra ticks for a single run */
#define FAULT_NS (10 * SECOND)   /* how long a bar shows a usage error */

/* The loop's whole state, so that another thread can go on after a stall. */
struct loop {
	struct options options;
	struct sampler *sampler;
	struct printer *printer;
	struct waiter waiter;
	struct relay relay;
	uint64_t tick_ns;   /* the next tick; 0 asks for a new baseline */
	bool is_restarting; /* no line has followed the baseline yet */
	uint64_t samples;
	unsigned delays; /* how often a single run has put off its line */
	int status;      /* to exit with */
};

/*
 * Reports the usage error and exits. A bar hides stderr and drops a command
 * that has ended, so it first gets the error as its line for a while.
 */
static _Noreturn void
refuse(const struct options *options)
{
	struct printer *printer = isatty(STDOUT_FILENO)
	                                  ? NULL
	                                  : printer_of_fault(&options->style);
	const struct snapshot nothing = { 0 };
	struct waiter waiter = { 0 };
	uint64_t now_ns, end_ns;

	complain("%s", usage_error());
	if (!printer)
		exit(EXIT_USAGE);
	waiter_start(&waiter, printer);
	for (end_ns = clock_ns(CLOCK_MONOTONIC) + FAULT_NS;;
	     waiter_wait(&waiter, now_ns + SECOND)) {
		now_ns = clock_ns(CLOCK_MONOTONIC);
		printer_sample(printer, &nothing, now_ns);
		if (!waiter_write(&waiter, printer_unsent(printer)) ||
		    options->request.once || now_ns >= end_ns)
			exit(EXIT_USAGE);
	}
}

/* Ticks are multiples of the interval, so copies keep time and never drift. */
static uint64_t
next_tick(uint64_t interval_ns)
{
	uint64_t earliest_ns = clock_ns(CLOCK_MONOTONIC) + interval_ns / 2;

	return earliest_ns - earliest_ns % interval_ns + interval_ns;
}

static void
sample_and_print(struct loop *loop, uint64_t now_ns)
{
	const struct snapshot *snapshot = sampler_tick(loop->sampler, now_ns);

	/* A single run prints once, so it waits for a rate's next reading. */
	if (snapshot->needs_another && loop->delays++ < MOST_DELAYS) {
		loop->tick_ns = clock_ns(CLOCK_MONOTONIC) + FIRST_LINE_NS;
		return;
	}
	if (!printer_sample(loop->printer, snapshot, loop->tick_ns))
		loop->status = loop->options.request.once ? 1 : 0;
	peers_tell(loop->options.style.signal, printer_switches(loop->printer));
	loop->samples++;
	loop->is_restarting = false;
	if (waiter_write(&loop->waiter, printer_unsent(loop->printer)))
		printer_explain(loop->printer);
	loop->tick_ns = next_tick(loop->options.request.interval_ns);
}

static void
wake_up(struct loop *loop)
{
	struct request *request = &loop->options.request;
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC), wants;

	peers_tell(loop->options.style.signal, printer_switches(loop->printer));
	peers_follow(loop->options.style.signal,
	             printer_switches(loop->printer));
	wants = printer_wants(loop->printer);
	/*
	 * A stop or system sleep calls for a new baseline, unless the first
	 * line of the last one is still to come and less than a second late.
	 */
	if (loop->waiter.was_interrupted &&
	    !(loop->is_restarting && now_ns < loop->tick_ns + SECOND))
		loop->tick_ns = 0;
	/* If the wants have grown, as at a click, restart to show them soon. */
	if (wants & ~request->wants)
		loop->tick_ns = 0;
	loop->waiter.was_interrupted = false;
	request->wants = wants;
	if (!loop->tick_ns) {
		loop->is_restarting = true;
		printer_restart(loop->printer);
		sampler_restart(loop->sampler, now_ns);
		loop->tick_ns = clock_ns(CLOCK_MONOTONIC) + FIRST_LINE_NS;
	} else if (now_ns >= loop->tick_ns) {
		sample_and_print(loop, now_ns);
	} else if (now_ns >= sampler_due(loop->sampler, loop->tick_ns)) {
		sampler_between_ticks(loop->sampler, loop->tick_ns, now_ns);
	}
}

static bool
goes_on(struct loop *loop)
{
	return waiter_write(&loop->waiter, printer_unsent(loop->printer)) &&
	       !printer_has_ended(loop->printer) &&
	       (!loop->samples || loop->samples != loop->options.count);
}

/* Exits instead of returning: what main owns is left to the kernel to free. */
static _Noreturn void
run(void *opaque)
{
	struct loop *loop = opaque;

	while (goes_on(loop)) {
		wake_up(loop);
		if (!goes_on(loop) || !relay_serve(&loop->relay, &loop->waiter))
			break;
		waiter_wait(&loop->waiter,
		            sampler_due(loop->sampler, loop->tick_ns));
	}
	/* A library's clean-up at exit might wait for a stalled call. */
	if (stall_is_blocked())
		_exit(loop->status);
	exit(loop->status);
}

int
main(int argc, char **argv)
{
	struct loop loop = { 0 };
	struct options *options = &loop.options;

	privilege_set(SWITCHED_OFF);
	signals_catch();
	options_parse(options, argc, argv);
	if (options->polls && !*usage_error())
		relay_ask(&loop.relay, argv, &options->request);
	if (!*usage_error())
		loop.printer = printer_create(&options->style);
	if (*usage_error())
		refuse(options);
	if (options->polls && relay_start(&loop.relay))
		options->count = options->request.once = false;
	if (options->style.signal)
		signals_add(options->style.signal);
	options->request.wants = printer_wants(loop.printer);
	loop.sampler = loop.waiter.sampler = sampler_create(&options->request);
	waiter_start(&loop.waiter, loop.printer);
	stall_run(run, &loop);
}

/*
 * gpubar prints how busy a machine's GPUs and NPUs are, for a status bar.
 *
 * Data flows one way: at each tick backends/ fill a snapshot (snapshot.h) and
 * outputs/ print it. All that flows back is the set of values that the output
 * is showing. One thread does all the work, and it waits in one place. Another
 * takes over only if a driver blocks that one: see backends/stall.c.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "backends/sample.h"
#include "backends/system/privilege.h"
#include "backends/system/stall.h"
#include "outputs/command/options.h"
#include "outputs/printer.h"
#include "outputs/relay.h"

#define FIRST_LINE_NS (250 * MS)
#define FAULT_NS (10 * SECOND)    /* for which a bar shows a usage error */
#define UNASKED_NS (300 * SECOND) /* after which the copy of --poll ends */

enum { READER, INPUT, SYSTEM_SLEEP, CALLER, WAIT_COUNT };

/* All that the main loop keeps. */
struct loop {
	struct options options;
	struct sampler *sampler;
	struct printer *printer;
	struct pollfd waits[WAIT_COUNT];
	uint64_t tick_ns; /* 0 until a baseline has been taken */
	uint64_t due_ns, samples;
	bool has_waited;
	int status;   /* to exit with */
	int listener; /* in the copy of --poll; else -1 */
	uint64_t asked_ns, sampled_boot_ns;
};

static volatile sig_atomic_t toggled, steps, interrupted, paused;

static void
on_toggle(int signal)
{
	(void)signal;
	toggled = !toggled;
}

static void
on_next(int signal)
{
	(void)signal;
	steps++;
}

static void
on_previous(int signal)
{
	(void)signal;
	steps--;
}

static void
on_continue(int signal)
{
	(void)signal;
	interrupted = true;
}

static void
on_pause(int signal)
{
	(void)signal;
	paused = true;
}

/* There is nothing to save, so an exit does not wait for a scan or a write. */
static void
on_end(int signal)
{
	(void)signal;
	_exit(0);
}

/* The handler runs only within the wait, and one at a time. */
static void
defer(int signal, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler };
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, signal);
	sigprocmask(SIG_BLOCK, &only, NULL);
	sigfillset(&action.sa_mask);
	sigaction(signal, &action, NULL);
}

static void
catch_signals(void)
{
	sigset_t none;

	/* pkill sends every copy the signals that are meant for one. */
	for (int each = SIGRTMIN; each <= SIGRTMAX; each++)
		signal(each, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGTERM, on_end);
	signal(SIGINT, on_end);
	signal(SIGHUP, on_end);
	signal(SIGUSR1, on_toggle);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	defer(SIGUSR1, on_toggle);
	defer(SIGCONT, on_continue);
	defer(SIGTSTP, on_pause);
}

/* A closed standard stream is opened, or one of our files would become it. */
static void
fill_closed_streams(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_RDONLY) < 0)
			die("cannot open /: %s", strerror(errno));
}

/* Waking from system sleep sets the wall clock, which cancels this timer. */
static void
watch_system_sleep(int *timer)
{
	struct itimerspec never = { 0 };

	if (*timer >= 0)
		close(*timer);
	*timer = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC);
	timerfd_settime(*timer, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET,
	                &never, NULL);
}

/* Waits for the time or an event, and answers events; false if all is over. */
static bool
wait_for(struct printer *printer, struct pollfd *waits, uint64_t delay_ns)
{
	struct timespec delay = { (time_t)(delay_ns / SECOND),
		                  (long)(delay_ns % SECOND) };
	sigset_t none;
	int ready;

	sigemptyset(&none);
	ready = ppoll(waits, WAIT_COUNT, &delay, &none);
	if (ready < 0 && errno != EINTR)
		die("cannot wait: %s", strerror(errno));
	if (toggled || steps)
		printer_switch(printer, toggled, steps);
	toggled = steps = 0;
	if (ready <= 0)
		return true;
	if (waits[SYSTEM_SLEEP].revents) {
		watch_system_sleep(&waits[SYSTEM_SLEEP].fd);
		interrupted = true;
	}
	if (waits[INPUT].revents && !printer_read_input(printer))
		waits[INPUT].fd = -1;
	return !waits[READER].revents;
}

/* A multiple of the interval, so that copies tick together and never drift. */
static uint64_t
next_tick(uint64_t line_ns, uint64_t interval_ns)
{
	uint64_t earliest_ns = line_ns + interval_ns / 2;

	return earliest_ns - earliest_ns % interval_ns + interval_ns;
}

/* Sets up what the loop waits on, and gives a merged stream time to start. */
static void
prepare_waits(struct printer *printer, struct pollfd waits[WAIT_COUNT])
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC), waited_ns = 0;

	/* No events: a hang-up is reported unasked. */
	waits[READER] = (struct pollfd){ STDOUT_FILENO, 0, 0 };
	waits[INPUT] = (struct pollfd){
		printer_takes_input(printer) ? STDIN_FILENO : -1, POLLIN, 0
	};
	waits[SYSTEM_SLEEP] = (struct pollfd){ -1, POLLIN, 0 };
	waits[CALLER] = (struct pollfd){ -1, POLLIN, 0 };
	watch_system_sleep(&waits[SYSTEM_SLEEP].fd);
	while (waited_ns < printer_patience_ns(printer) &&
	       wait_for(printer, waits,
	                printer_patience_ns(printer) - waited_ns))
		waited_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
}

/* SIGTSTP lets gpubar close what keeps a device awake, before it stops. */
static void
stop_if_asked(struct sampler *sampler)
{
	if (!paused)
		return;
	paused = false;
	if (sampler)
		sampler_let_go(sampler);
	raise(SIGSTOP);
}

/* A reader may stay behind for hours, so the devices are let go meanwhile. */
static bool
deliver(struct printer *printer, struct sampler *sampler)
{
	struct pollfd reader = { STDOUT_FILENO, POLLOUT, 0 };
	enum delivery delivery;
	sigset_t none;

	sigemptyset(&none);
	while ((delivery = printer_deliver(printer)) == READER_IS_BEHIND) {
		if (sampler)
			sampler_let_go(sampler);
		ppoll(&reader, 1, &(struct timespec){ 3600, 0 }, &none);
		stop_if_asked(sampler);
	}
	return delivery == DELIVERED;
}

/* A bar hides what a program says on stderr, and drops one that has ended. */
static _Noreturn void
refuse(const struct options *options)
{
	struct printer *printer =
		isatty(STDOUT_FILENO)
			? NULL
			: printer_of_fault(&options->style, options->fault);
	const struct snapshot nothing = { 0 };
	struct pollfd waits[WAIT_COUNT];
	uint64_t now_ns, end_ns;

	complain("%s", options->fault);
	if (!printer)
		exit(EXIT_USAGE);
	prepare_waits(printer, waits);
	end_ns = clock_ns(CLOCK_MONOTONIC) + FAULT_NS;
	do
		printer_sample(printer, &nothing,
		               now_ns = clock_ns(CLOCK_MONOTONIC));
	while (deliver(printer, NULL) && !options->request.once &&
	       now_ns < end_ns && wait_for(printer, waits, SECOND));
	exit(EXIT_USAGE);
}

/* A library's clean-up might wait for a call that is blocked. */
static _Noreturn void
finish(int status)
{
	if (stall_is_blocked())
		_exit(status);
	exit(status);
}

static void
take_sample(struct loop *loop, uint64_t now_ns)
{
	const struct snapshot *snapshot;
	bool found;

	if (loop->listener >= 0)
		loop->sampled_boot_ns = clock_ns(CLOCK_BOOTTIME);
	snapshot = sampler_tick(loop->sampler, now_ns);
	/* A single run has no later line to give a rate on. */
	if (snapshot->needs_another && !loop->has_waited) {
		loop->has_waited = true;
		loop->tick_ns = clock_ns(CLOCK_MONOTONIC) + FIRST_LINE_NS;
		return;
	}
	found = printer_sample(loop->printer, snapshot, loop->tick_ns);
	loop->status =
		++loop->samples == 1 && loop->options.count == 1 && !found;
	loop->tick_ns = next_tick(clock_ns(CLOCK_MONOTONIC),
	                          loop->options.request.interval_ns);
}

static void
wake_up(struct loop *loop)
{
	struct request *request = &loop->options.request;
	uint64_t wants = printer_wants(loop->printer), now_ns;

	stop_if_asked(loop->sampler);
	/* A line with what a toggle has added follows shortly. */
	if (interrupted || wants & ~request->wants)
		loop->tick_ns = 0;
	interrupted = false;
	request->wants = wants;
	now_ns = clock_ns(CLOCK_MONOTONIC);
	if (!loop->tick_ns) {
		printer_restart(loop->printer);
		sampler_restart(loop->sampler, now_ns);
		loop->tick_ns = clock_ns(CLOCK_MONOTONIC) + FIRST_LINE_NS;
	} else if (now_ns >= loop->tick_ns) {
		take_sample(loop, now_ns);
	} else if (now_ns >= loop->due_ns) {
		sampler_wake(loop->sampler, loop->tick_ns, now_ns);
	}
}

/* Calls wait while the line is out of date, as after a stop or system sleep. */
static void
serve_callers(struct loop *loop, uint64_t now_ns)
{
	uint64_t interval_ns = loop->options.request.interval_ns;
	struct pollfd *wait = &loop->waits[CALLER];
	struct answer answer;
	bool is_fresh = printer_answer(loop->printer, &answer) &&
	                clock_ns(CLOCK_BOOTTIME) - loop->sampled_boot_ns <
	                        interval_ns * 3 / 2 + 2 * SECOND;

	if ((is_fresh && wait->revents &&
	     relay_answer(loop->listener, &answer)) ||
	    !loop->asked_ns)
		loop->asked_ns = now_ns;
	if (now_ns - loop->asked_ns > UNASKED_NS &&
	    now_ns - loop->asked_ns > 3 * interval_ns)
		finish(0);
	*wait = (struct pollfd){ is_fresh ? loop->listener : -1, POLLIN, 0 };
}

/* Returns in the copy, or else as a single run. */
static void
start_copy(struct loop *loop, char **argv)
{
	if ((loop->listener = relay_start(argv)) < 0) {
		complain(
			"--poll cannot keep a copy in the background, so this is a single run");
		return;
	}
	loop->options.count = 0;
	loop->options.request.once = false;
}

static bool
goes_on(const struct loop *loop)
{
	return deliver(loop->printer, loop->sampler) &&
	       !printer_has_ended(loop->printer) &&
	       (!loop->samples || loop->samples != loop->options.count);
}

/* Exits instead of returning: what main owns is left to the kernel to free. */
static _Noreturn void
run(void *opaque)
{
	struct loop *loop = opaque;

	while (goes_on(loop)) {
		uint64_t now_ns;

		wake_up(loop);
		if (!goes_on(loop))
			break;
		now_ns = clock_ns(CLOCK_MONOTONIC);
		if (loop->listener >= 0)
			serve_callers(loop, now_ns);
		loop->due_ns = sampler_due(loop->sampler, loop->tick_ns);
		if (!wait_for(loop->printer, loop->waits,
		              loop->due_ns > now_ns ? loop->due_ns - now_ns
		                                    : 0))
			break;
	}
	finish(loop->status);
}

int
main(int argc, char **argv)
{
	struct loop loop = { .listener = -1 };
	struct options *options = &loop.options;

	privilege_use(false);
	catch_signals();
	fill_closed_streams();
	options_parse(options, argc, argv);
	if (options->polls && !options->fault[0])
		relay_ask(argv);
	if (options->fault[0] ||
	    !(loop.printer = printer_create(&options->style, options->fault)))
		refuse(options);
	if (options->polls)
		start_copy(&loop, argv);
	if (options->signal) {
		defer(options->signal, on_toggle);
		defer(options->signal + 1, on_next);
		defer(options->signal + 2, on_previous);
	}
	options->request.wants = printer_wants(loop.printer);
	loop.sampler = sampler_create(&options->request);
	prepare_waits(loop.printer, loop.waits);
	stall_run(run, &loop);
}

/*
 * gpubar prints how busy a machine's GPUs and NPUs are, for a status bar.
 *
 * Data flows one way: at each tick backends/ fill a snapshot (snapshot.h) and
 * outputs/ print it. All that flows back is the set of values that the output
 * is showing. There is one thread, and it waits in one place.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "backends/sample.h"
#include "options.h"
#include "outputs/output.h"

#define FIRST_LINE_NS (250 * MS)

enum { READER, INPUT, SYSTEM_SLEEP, WAIT_COUNT };

static volatile sig_atomic_t toggled, interrupted;

/* There is nothing to save, so an exit does not wait for a scan or a write. */
static void
on_signal(int signal)
{
	if (signal == SIGUSR1)
		toggled = !toggled;
	else if (signal == SIGCONT)
		interrupted = true;
	else
		_exit(0);
}

static void
catch_signals(void)
{
	static const int signals[] = { SIGUSR1, SIGCONT, SIGTERM, SIGINT,
		                       SIGHUP };
	struct sigaction action = { .sa_handler = on_signal };
	sigset_t deferred;

	sigemptyset(&deferred);
	sigaddset(&deferred, SIGUSR1);
	sigaddset(&deferred, SIGCONT);
	for (size_t i = 0; i < LENGTH(signals); i++)
		sigaction(signals[i], &action, NULL);
	signal(SIGPIPE, SIG_IGN);
	sigprocmask(SIG_SETMASK, &deferred, NULL);
}

/* So that no file of ours is taken for a standard stream. */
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
	if (toggled)
		printer_toggle(printer);
	toggled = false;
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

/* Exits instead of returning: what main owns is left to the kernel to free. */
static _Noreturn void
run(struct options *options, struct sampler *sampler, struct printer *printer)
{
	struct pollfd waits[WAIT_COUNT] = {
		/* No events: a hang-up is reported unasked. */
		[READER] = { STDOUT_FILENO, 0, 0 },
		[INPUT] = { printer_takes_input(printer) ? STDIN_FILENO : -1,
		            POLLIN, 0 },
		[SYSTEM_SLEEP] = { -1, POLLIN, 0 },
	};
	uint64_t tick_ns = 0, due_ns = 0, samples = 0;
	bool has_waited = false;

	watch_system_sleep(&waits[SYSTEM_SLEEP].fd);
	for (interrupted = true; !printer_has_ended(printer);) {
		uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

		/* After a toggle, a line with the new values follows shortly.
		 */
		interrupted |=
			(printer_wants(printer) & ~options->request.wants) != 0;
		options->request.wants = printer_wants(printer);
		if (interrupted) {
			interrupted = false;
			printer_restart(printer);
			sampler_restart(sampler, now_ns);
			tick_ns = clock_ns(CLOCK_MONOTONIC) + FIRST_LINE_NS;
		} else if (now_ns >= tick_ns) {
			const struct snapshot *snapshot =
				sampler_tick(sampler, now_ns);
			bool found;

			/* A single run has no later line to give a rate on. */
			if (options->request.once && snapshot->needs_another &&
			    !has_waited) {
				has_waited = true;
				tick_ns = clock_ns(CLOCK_MONOTONIC) +
				          FIRST_LINE_NS;
				due_ns = tick_ns;
				continue;
			}
			found = printer_sample(printer, snapshot, tick_ns);

			if (++samples == options->count)
				exit(samples == 1 && !found);
			tick_ns = next_tick(clock_ns(CLOCK_MONOTONIC),
			                    options->request.interval_ns);
		} else if (now_ns >= due_ns) {
			sampler_end_rests(sampler, due_ns, now_ns);
		}
		now_ns = clock_ns(CLOCK_MONOTONIC);
		due_ns = sampler_due(sampler, now_ns, tick_ns);
		if (printer_has_ended(printer) ||
		    !wait_for(printer, waits,
		              due_ns > now_ns ? due_ns - now_ns : 0))
			break;
	}
	exit(0);
}

int
main(int argc, char **argv)
{
	struct options options;
	struct printer *printer;

	catch_signals();
	fill_closed_streams();
	options_parse(&options, argc, argv);
	printer = printer_create(&options.style);
	options.request.wants = printer_wants(printer);
	run(&options, sampler_create(&options.request), printer);
}

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "waiter.h"

/* How often each signal has come since take_count; and --signal's first. */
static volatile sig_atomic_t counts[NSIG], first_realtime;

static void
count_signal(int signal)
{
	counts[signal]++;
	if (signal == SIGCONT)
		counts[SIGTSTP] = 0;
}

static int
take_count(int signal)
{
	int count = counts[signal];

	counts[signal] = 0;
	return count;
}

/* There is nothing to save, so an exit does not wait for a scan or a write. */
static void
end(int signal)
{
	(void)signal;
	_exit(0);
}

/* Counts the signal, and blocks it in every thread except during ppoll. */
static void
defer(int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	sigprocmask(SIG_BLOCK, &only, NULL);
	signal(number, count_signal);
}

void
signals_catch(void)
{
	sigset_t none;

	/* pkill sends every copy the signals that are meant for one. */
	for (int each = SIGRTMIN; each <= SIGRTMAX; each++)
		signal(each, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGTERM, end);
	signal(SIGINT, end);
	signal(SIGHUP, end);
	signal(SIGUSR1, count_signal);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	defer(SIGUSR1);
	defer(SIGCONT);
	defer(SIGTSTP);
	/* Fill any closed standard stream, or a later open would become it. */
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_RDONLY) < 0)
			die("cannot open /: %s", strerror(errno));
}

void
signals_add(int first)
{
	first_realtime = first;
	for (int i = 0; i < 3; i++)
		defer(first + i);
}

/*
 * Lets go of the devices, then stops. Letting go takes a while, and if SIGCONT
 * came meanwhile, a stop would discard it and leave gpubar stopped.
 */
static void
stop(const struct waiter *waiter)
{
	sigset_t pending;

	sampler_let_go(waiter->sampler);
	sigpending(&pending);
	if (!sigismember(&pending, SIGCONT))
		raise(SIGSTOP);
}

/* Polls with the signals unblocked. Returns whether a file is ready. */
static bool
poll_or_stop(struct waiter *waiter, struct pollfd *files, nfds_t count,
             uint64_t delay_ns)
{
	struct timespec delay = { (time_t)(delay_ns / SECOND),
		                  (long)(delay_ns % SECOND) };
	sigset_t none;
	int ready;

	sigemptyset(&none);
	if ((ready = ppoll(files, count, &delay, &none)) < 0 && errno != EINTR)
		die("cannot wait: %s", strerror(errno));
	if (take_count(SIGTSTP))
		stop(waiter);
	waiter->was_interrupted |= take_count(SIGCONT) > 0;
	return ready > 0;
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

void
waiter_wait(struct waiter *waiter, uint64_t until_ns)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	struct pollfd *waits = waiter->waits;
	bool is_ready = poll_or_stop(waiter, waits, WAIT_COUNT,
	                             until_ns > now_ns ? until_ns - now_ns : 0);
	/* Without --signal these are 0 to 2, which are never counted. */
	int toggles = take_count(SIGUSR1) + take_count(first_realtime);
	int steps =
		take_count(first_realtime + 1) - take_count(first_realtime + 2);

	if (toggles % 2 || steps)
		printer_switch(waiter->printer, toggles % 2, steps);
	if (!is_ready)
		return;
	if (waits[SYSTEM_SLEEP].revents) {
		watch_system_sleep(&waits[SYSTEM_SLEEP].fd);
		waiter->was_interrupted = true;
	}
	if (waits[INPUT].revents && !printer_read_input(waiter->printer))
		waits[INPUT].fd = -1;
	waiter->reader_has_gone |= waits[READER].revents != 0;
}

/* A pipe with any room takes PIPE_BUF bytes without blocking. */
bool
waiter_write(struct waiter *waiter, struct text *text)
{
	struct pollfd reader = { STDOUT_FILENO, POLLOUT, 0 };

	while (text->length && !waiter->reader_has_gone) {
		ssize_t written;

		/* The pipe may stay full for hours, so let the devices go. */
		if (poll(&reader, 1, 0) == 0) {
			sampler_let_go(waiter->sampler);
			poll_or_stop(waiter, &reader, 1, 3600 * SECOND);
			continue;
		}
		written = write(STDOUT_FILENO, text->data,
		                text->length < PIPE_BUF ? text->length
		                                        : PIPE_BUF);
		if (written >= 0) {
			memmove(text->data, text->data + written,
			        text->length - (size_t)written);
			text_cut(text, text->length - (size_t)written);
		} else if (errno == EPIPE || errno == ECONNRESET) {
			waiter->reader_has_gone = true;
		} else if (errno != EAGAIN && errno != EINTR) {
			die("cannot write to stdout: %s", strerror(errno));
		}
	}
	return !waiter->reader_has_gone;
}

void
waiter_start(struct waiter *waiter, struct printer *printer)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	struct pollfd *waits = waiter->waits;

	waiter->printer = printer;
	/* stdout needs no events, since poll always reports a hang-up. */
	waits[READER] = (struct pollfd){ STDOUT_FILENO, 0, 0 };
	waits[INPUT] = (struct pollfd){
		printer_takes_input(printer) ? STDIN_FILENO : -1, POLLIN, 0
	};
	waits[SYSTEM_SLEEP] = waits[CALLER] = (struct pollfd){ -1, POLLIN, 0 };
	watch_system_sleep(&waits[SYSTEM_SLEEP].fd);
	while (!waiter->reader_has_gone &&
	       clock_ns(CLOCK_MONOTONIC) <
	               start_ns + printer_patience_ns(printer))
		waiter_wait(waiter, start_ns + printer_patience_ns(printer));
}

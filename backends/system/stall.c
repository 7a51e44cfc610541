/*
 * A call into a driver can block for seconds, or for good, and no signal ends
 * it. To hand each call to another thread would cost more than all the rest of
 * a tick. So calls are made directly, and a second thread sleeps on a timer
 * that runs only during a tick. If it finds the same call under way again and
 * again, it takes the main loop over, and starts a new watcher in its own
 * place.
 *
 * The blocked thread is left behind. When its call returns it does no more, so
 * only one thread ever works on gpubar's state, and nothing needs a lock. The
 * state stays as it was when the call began, with that device's tick cut short.
 */
#include <pthread.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "stall.h"

#define CHECK_NS (125 * MS)
#define STACK_SIZE (1 << 20) /* musl's default is too small */

/*
 * How many checks a call may last before it is a stall. Cards often block
 * together, so after one stall the other calls of that wake-up get less time.
 */
enum { AFTER_ANOTHER = 1, USUAL = 6, PATIENT = 32 };

/* A static variable, since every read would have to carry it otherwise. */
static struct {
	void (*loop)(void *argument);
	void *argument;
	int timer; /* 0 until the first call; negative if there is none */
	bool is_timing, is_late;
	struct call last;
	atomic_uint under_way; /* the number of a call, or 0 */
	atomic_int patience, blocked_count;
} stall;

/* Returns once the thread has been left behind. */
static void
run_loop(void)
{
	/* Each thread has its own jmp_buf, for stall_end to leave the loop. */
	static _Thread_local jmp_buf way_out;

	stall.last.way_out = &way_out;
	if (!setjmp(way_out))
		stall.loop(stall.argument);
}

/* Returns when it has taken the loop from a call that is blocked. */
static bool
wait_for_stall(void)
{
	unsigned before = 0;
	uint64_t expiries;

	for (int checks = 0;
	     read(stall.timer, &expiries, sizeof(expiries)) > 0;) {
		unsigned number = stall.under_way;

		checks = number && number == before ? checks + 1 : 0;
		before = number;
		if (checks >= stall.patience &&
		    atomic_compare_exchange_strong(&stall.under_way, &number,
		                                   0))
			return true;
	}
	return false;
}

static void start_watcher(void);

static void *
watch(void *unused)
{
	if (wait_for_stall()) {
		++*stall.last.blocked;
		stall.blocked_count++;
		stall.last.blocked = NULL;
		stall.is_late = true;
		stall_be_patient(false);
		start_watcher();
		run_loop();
	}
	return unused;
}

/*
 * The new thread inherits the mask, which holds back the signals that the loop
 * waits for. If it cannot be started, gpubar goes on unwatched.
 */
static void
start_watcher(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_create(&thread, &attributes, watch, NULL);
	pthread_attr_destroy(&attributes);
}

_Noreturn void
stall_run(void (*loop)(void *argument), void *argument)
{
	stall.loop = loop;
	stall.argument = argument;
	stall_be_patient(false);
	run_loop();
	/* The first thread stays, or the process would look like a zombie. */
	for (;;)
		pause();
}

static void
set_timer(bool is_on)
{
	struct timespec period = { 0, is_on ? (long)CHECK_NS : 0 };

	if (!stall.timer) {
		stall.timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
		start_watcher();
	}
	stall.is_timing = is_on;
	timerfd_settime(stall.timer, 0, &(struct itimerspec){ period, period },
	                NULL);
}

void
stall_watch(atomic_int *blocked)
{
	stall.last.blocked = stall.loop ? blocked : NULL;
}

void
stall_disarm(void)
{
	stall.last.blocked = NULL;
	stall.is_late = false;
	stall_be_patient(false);
	if (stall.is_timing)
		set_timer(false);
}

void
stall_be_patient(bool is_on)
{
	stall.patience = stall.is_late ? AFTER_ANOTHER
	                 : is_on       ? PATIENT
	                               : USUAL;
}

bool
stall_is_blocked(void)
{
	return stall.blocked_count;
}

struct call
stall_begin(void)
{
	struct call call;

	if (!stall.last.blocked)
		return (struct call){ 0 };
	if (!stall.is_timing)
		set_timer(true);
	stall.last.number = stall.last.number % INT32_MAX + 1;
	call = stall.last;
	stall.under_way = call.number;
	return call;
}

void
stall_end(struct call call)
{
	if (!call.number ||
	    atomic_compare_exchange_strong(&stall.under_way, &call.number, 0))
		return;
	stall.blocked_count--;
	--*call.blocked;
	longjmp(*call.way_out, 1);
}

/* A desktop in use: a browser's worth of processes, and a few GPU programs. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "number.h"

enum {
	SLEEPERS = 240,
	SLEEPER_FDS = 20,
	WAKERS = 60, /* every 2 s; one in four opens or closes a file */
	WAKER_FDS = 120,
	IDLE_CLIENTS = 25,
	BUSY_CLIENTS = 3,
	STARTS_PER_SECOND = 2,
	SECONDS_BETWEEN_PROGRAMS = 20,
};

static int
in_child(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	return pid == 0;
}

static void
hold_fds(int count)
{
	for (int fd = 3; fd < count; fd++)
		if (dup2(STDIN_FILENO, fd) < 0)
			err(1, "dup2");
}

static void
wake_for_ever(int churns)
{
	hold_fds(WAKER_FDS);
	for (;;) {
		sleep(2);
		if (churns && close(WAKER_FDS) < 0)
			dup2(STDIN_FILENO, WAKER_FDS);
	}
}

static void
start_client(char *node, char *load, char *seconds)
{
	if (!in_child())
		return;
	hold_fds(SLEEPER_FDS);
	execlp("gpuload", "gpuload", node, load, seconds, NULL);
	err(127, "gpuload");
}

int
main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: desktop NODE");
	signal(SIGCHLD, SIG_IGN);
	closefrom(3);

	for (int i = 0; i < SLEEPERS; i++)
		if (in_child()) {
			hold_fds(SLEEPER_FDS);
			pause();
		}
	for (int i = 0; i < WAKERS; i++) {
		if (in_child())
			wake_for_ever(i % 4 == 0);
		usleep(2000000 / WAKERS);
	}
	for (int i = 0; i < IDLE_CLIENTS + BUSY_CLIENTS; i++)
		start_client(argv[1],
		             i < BUSY_CLIENTS ? "render=10" : "render=0", NULL);

	for (unsigned step = 0;; step++) {
		if (in_child()) {
			usleep(20000);
			_exit(0);
		}
		if (step % (STARTS_PER_SECOND * SECONDS_BETWEEN_PROGRAMS) == 0)
			start_client(argv[1], "render=20", "--seconds=10");
		usleep(1000000 / STARTS_PER_SECOND);
	}
}

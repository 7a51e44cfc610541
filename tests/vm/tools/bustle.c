/* What goes on in a busy desktop that has nothing to do with GPU load. */
#include <err.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAKERS 40
#define FDS 30
#define STARTS_PER_SECOND 5

static void
wake_for_ever(void)
{
	while (dup(STDIN_FILENO) < FDS - 1)
		;
	for (;;)
		sleep(2);
}

int
main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: bustle NODE");
	for (int i = 0; i < WAKERS; i++) {
		if (fork() == 0)
			wake_for_ever();
		usleep(2000000 / WAKERS);
	}
	for (unsigned step = 0;; step++) {
		/* Each lives until the next starts. */
		if (fork() == 0) {
			usleep(1000000 / STARTS_PER_SECOND);
			_exit(0);
		}
		wait(NULL);
		if (step % STARTS_PER_SECOND == 0 &&
		    close(open(argv[1], O_RDWR)) < 0)
			err(1, "%s", argv[1]);
	}
}

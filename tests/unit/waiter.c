/* Writing to the bar. */
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loop/waiter.h"
#include "check.h"

/* Every line goes out through this function, that of --poll too. */
static void
a_full_pipe_that_does_not_block_loses_nothing(void)
{
	int ends[2], saved = dup(STDOUT_FILENO), status;
	struct text text = { 0 };
	size_t length = 300000;
	char bytes[999];

	CHECK_EQ(pipe(ends), 0);
	if (!fork()) {
		close(ends[1]);
		for (ssize_t got;
		     (got = read(ends[0], bytes, sizeof(bytes))) > 0;)
			length -= (size_t)got;
		_exit(length != 0);
	}
	text_repeat(&text, "x", length);
	fflush(stdout);
	dup2(ends[1], STDOUT_FILENO);
	fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
	waiter_write(&(struct waiter){ 0 }, &text);
	dup2(saved, STDOUT_FILENO);
	close(ends[1]);
	wait(&status);
	CHECK_EQ(status, 0);
	free(text.data);
}

int
main(void)
{
	RUN(a_full_pipe_that_does_not_block_loses_nothing);
	return 0;
}

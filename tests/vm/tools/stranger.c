/* Reads an abstract socket, or takes its name and offers a forged line. */
#include <err.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int
main(int argc, char **argv)
{
	static const char lie[] = "\0forged\n\0";
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1;
	char bytes[4096];
	ssize_t length;

	if (argc != 3)
		errx(2, "usage: stranger ask|offer NAME");
	size += (socklen_t)snprintf(name.sun_path + 1,
	                            sizeof(name.sun_path) - 1, "%s", argv[2]);
	if (!strcmp(argv[1], "ask")) {
		if (connect(fd, (struct sockaddr *)&name, size) < 0 ||
		    (length = read(fd, bytes, sizeof(bytes))) < 0)
			err(1, "%s", argv[2]);
		return write(STDOUT_FILENO, bytes, (size_t)length) < 0;
	}
	if (bind(fd, (struct sockaddr *)&name, size) < 0 || listen(fd, 8) < 0)
		err(1, "%s", argv[2]);
	for (int caller; (caller = accept(fd, NULL, NULL)) >= 0; close(caller))
		send(caller, lie, sizeof(lie), MSG_NOSIGNAL);
	return 1;
}

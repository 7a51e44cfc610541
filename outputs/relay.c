/*
 * The copy listens on an abstract socket, whose name is made of the user, the
 * binary and the arguments. Such a name needs no folder, goes when its holder
 * dies, and can be bound only once, which settles calls at the same moment.
 * Anyone may use such a name, so both ends check the other's user.
 *
 * A call connects, and reads until the copy closes. It gets the exit status as
 * one byte, then the output and the note, each with a NUL after it. A copy with
 * no fresh line lets the call wait.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "backends/system/fs.h"
#include "relay.h"
#include "text.h"

#define NUDGE_MS 700     /* after which a silent copy may have been stopped */
#define PATIENCE_MS 5000 /* after which it is replaced */
#define RETRY_US 5000
#define MOST_TRIES 400

struct address {
	struct sockaddr_un name;
	socklen_t length;
};

/* FNV-1a. */
static uint64_t
add_to_hash(uint64_t hash, const void *bytes, size_t length)
{
	for (const unsigned char *byte = bytes; length--; byte++)
		hash = (hash ^ *byte) * UINT64_C(0x100000001b3);
	return hash;
}

/* An upgraded binary is another file, so it gets a copy of its own. */
static struct address
find_address(char **argv)
{
	struct address address = { .name.sun_family = AF_UNIX };
	uint64_t hash = UINT64_C(0xcbf29ce484222325);
	struct stat binary = { 0 };

	stat("/proc/self/exe", &binary);
	hash = add_to_hash(hash, &binary.st_ino, sizeof(binary.st_ino));
	hash = add_to_hash(hash, &binary.st_ctim, sizeof(binary.st_ctim));
	while (*++argv)
		hash = add_to_hash(hash, *argv, strlen(*argv) + 1);
	print_at(address.name.sun_path, sizeof(address.name.sun_path), 1,
	         "gpubar-%u-%" PRIx64, geteuid(), hash);
	address.length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) +
	                             1 + strlen(address.name.sun_path + 1));
	return address;
}

static int
make_socket(void)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		die("--poll needs a socket: %s", strerror(errno));
	return fd;
}

/* The pid at the other end: 0 if it is out of sight, and -1 for a stranger. */
static pid_t
find_peer(int fd)
{
	struct ucred peer = { .uid = (uid_t)-1 };

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer,
	           &(socklen_t){ sizeof(peer) });
	return peer.uid == geteuid() ? peer.pid : -1;
}

/* Whether the copy has something to say. One that stays silent is ended. */
static bool
wait_for_copy(int fd, pid_t copy)
{
	struct pollfd wait = { fd, POLLIN, 0 };

	if (poll(&wait, 1, NUDGE_MS))
		return true;
	if (copy)
		kill(copy, SIGCONT);
	if (poll(&wait, 1, PATIENCE_MS))
		return true;
	if (copy)
		kill(copy, SIGKILL);
	return false;
}

static void
print_if_whole(const struct text *reply)
{
	const char *output, *note;

	if (reply->length < 3)
		return;
	output = reply->data + 1;
	note = output + strlen(output) + 1;
	if (note + 1 > reply->data + reply->length ||
	    reply->data[reply->length - 1])
		return;
	if (fputs(output, stdout) < 0 || fflush(stdout))
		die("cannot write to stdout: %s", strerror(errno));
	if (*note)
		complain("%s", note);
	_exit(reply->data[0]);
}

/* False if the name is a stranger's, or its copy cannot be replaced. */
static bool
ask(const struct address *address)
{
	struct text reply = { 0 };
	int fd = make_socket();
	char bytes[4096];
	ssize_t length;
	pid_t copy;

	if (connect(fd, (const struct sockaddr *)&address->name,
	            address->length) < 0) {
		bool is_vacant = errno == ECONNREFUSED;

		close(fd);
		return is_vacant;
	}
	copy = find_peer(fd);
	while (copy >= 0 && wait_for_copy(fd, copy) &&
	       (length = read(fd, bytes, sizeof(bytes))) > 0)
		text_add(&reply, bytes, (size_t)length);
	print_if_whole(&reply);
	free(reply.data);
	close(fd);
	return copy > 0;
}

void
relay_ask(char **argv)
{
	struct address address = find_address(argv);

	ask(&address);
}

/* A caller that reads to the end would wait for any file that the copy kept. */
static void
leave_caller(int listener)
{
	int null = open("/dev/null", O_RDWR), fd;
	DIR *folder = fs_folder(AT_FDCWD, "/proc/self/fd");
	const char *name;

	for (fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	while (folder && (fd = fs_next_number(folder, &name)) >= 0)
		if (fd > STDERR_FILENO && fd != listener && fd != dirfd(folder))
			close(fd);
	if (folder)
		closedir(folder);
	/* The copy listens itself, so that a call learns its pid. */
	if (null < 0 || setsid() < 0 || chdir("/") < 0 ||
	    listen(listener, SOMAXCONN) < 0)
		_exit(1);
}

int
relay_start(char **argv)
{
	struct address address = find_address(argv);

	for (int tries = 0, starts = 0; tries < MOST_TRIES && starts < 3;
	     tries++) {
		int listener = make_socket();

		if (bind(listener, (struct sockaddr *)&address.name,
		         address.length) == 0 &&
		    ++starts && fork() == 0) {
			leave_caller(listener);
			return listener;
		}
		close(listener);
		usleep(RETRY_US);
		if (!ask(&address))
			break;
	}
	return -1;
}

bool
relay_answer(int listener, const struct answer *answer)
{
	static const struct timeval patience = { .tv_usec = 200000 };
	char status = (char)answer->status;
	struct iovec parts[] = {
		{ &status, 1 },
		{ (char *)answer->header, strlen(answer->header) },
		{ (char *)answer->line, strlen(answer->line) + 1 },
		{ (char *)answer->note, strlen(answer->note) + 1 },
	};
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	bool is_own = fd >= 0 && find_peer(fd) >= 0;

	if (is_own) {
		setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience,
		           sizeof(patience));
		sendmsg(fd,
		        &(struct msghdr){ .msg_iov = parts,
		                          .msg_iovlen = LENGTH(parts) },
		        0);
	}
	if (fd >= 0)
		close(fd);
	return is_own;
}

/*
 * A call is one run of gpubar --poll, and the copy is the process that it
 * leaves in the background. The copy listens on an abstract socket, named by
 * the uid and a hash of all that could change the line. Such a name needs no
 * folder, goes when its process dies, and can be bound only once, so calls that
 * race start one copy. Anyone may use it, so both ends check the other's user.
 *
 * A call connects, and reads until the copy closes. It gets the exit status as
 * one byte, then the output and the note, each with a NUL after it. A copy with
 * no fresh line lets the call wait.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "relay.h"

#define NUDGE_MS 700 /* then a silent copy gets SIGCONT, in case it stopped */
#define PATIENCE_MS 5000 /* after this much more, it is killed and replaced */
#define RETRY_US 5000
#define MOST_TRIES 400
#define MOST_COPIES 16            /* for one user */
#define UNASKED_NS (300 * SECOND) /* with no call this long, the copy ends */
#define GIVING_UP 127             /* a reply's status; its note says why */

/* FNV-1a. */
static void
add_to_hash(uint64_t *hash, const void *bytes, size_t length)
{
	for (const unsigned char *byte = bytes; length--; byte++)
		*hash = (*hash ^ *byte) * UINT64_C(0x100000001b3);
}

static void
add_word(uint64_t *hash, const char *word)
{
	add_to_hash(hash, word ? word : "", word ? strlen(word) + 1 : 1);
}

/*
 * Hashes all that could change the line. That includes the binary, which an
 * upgrade replaces, and the namespaces, since a sandbox sees another machine.
 */
static uint64_t
hash_call(char **argv, const char *proc)
{
	static const char *const namespaces[] = { "/proc/self/ns/mnt",
		                                  "/proc/self/ns/pid",
		                                  "/proc/self/ns/user" };
	uint64_t hash = UINT64_C(0xcbf29ce484222325);
	struct stat status = { 0 };

	stat("/proc/self/exe", &status);
	add_to_hash(&hash, &status.st_ino, sizeof(status.st_ino));
	add_to_hash(&hash, &status.st_ctim, sizeof(status.st_ctim));
	for (size_t i = 0; i < LENGTH(namespaces); i++)
		if (stat(namespaces[i], &status) == 0)
			add_to_hash(&hash, &status.st_ino,
			            sizeof(status.st_ino));
	add_word(&hash, getenv("LD_LIBRARY_PATH"));
	add_word(&hash, getenv("BLOCK_INTERVAL"));
	add_word(&hash, proc);
	while (*++argv)
		add_word(&hash, *argv);
	return hash;
}

static struct sockaddr_un
make_address(const char *kind, uint64_t number)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	print_at(address.sun_path, sizeof(address.sun_path), 1,
	         "%s-%u-%" PRIx64, kind, geteuid(), number);
	return address;
}

/* Binds or connects a new socket. Returns it, or -1 and errno. */
static int
open_socket(const struct sockaddr_un *address, bool binds)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	socklen_t length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) +
	                               1 + strlen(address->sun_path + 1));
	const struct sockaddr *name = (const struct sockaddr *)address;

	if (fd < 0)
		die("--poll needs a socket: %s", strerror(errno));
	if ((binds ? bind(fd, name, length) : connect(fd, name, length)) == 0)
		return fd;
	close(fd);
	return -1;
}

/* The peer's pid: 0 if our pid namespace hides it, -1 for another user's. */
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

/* Prints a complete reply and exits, unless the copy is giving up. */
static void
take_reply(struct relay *relay, const struct text *reply)
{
	struct text output = { 0 };
	const char *note;

	if (reply->length < 3 || reply->data[reply->length - 1])
		return;
	note = reply->data + 1 + strlen(reply->data + 1) + 1;
	if (note == reply->data + reply->length)
		return;
	if (reply->data[0] == GIVING_UP) {
		COPY_STRING(relay->obstacle, note);
		return;
	}
	text_put(&output, reply->data + 1);
	if (waiter_write(&(struct waiter){ 0 }, &output) && *note)
		complain("%s", note);
	_exit(reply->data[0]);
}

static void
ask(struct relay *relay)
{
	int fd = open_socket(&relay->address, false);
	struct text reply = { 0 };
	char bytes[4096];
	ssize_t length;
	pid_t copy;

	if (fd < 0 && errno == ECONNREFUSED)
		return;
	copy = fd < 0 ? -1 : find_peer(fd);
	while (copy >= 0 && wait_for_copy(fd, copy) &&
	       (length = read(fd, bytes, sizeof(bytes))) > 0)
		text_add(&reply, bytes, (size_t)length);
	take_reply(relay, &reply);
	free(reply.data);
	if (fd >= 0)
		close(fd);
	if (copy <= 0)
		COPY_STRING(relay->obstacle, "another program has its socket");
}

void
relay_ask(struct relay *relay, char **argv, const struct request *request)
{
	relay->address = make_address("gpubar", hash_call(argv, request->proc));
	relay->interval_ns = request->interval_ns;
	ask(relay);
}

/* Each copy binds one of MOST_COPIES names, which limits their number. */
static int
take_seat(void)
{
	int seat = -1;

	for (unsigned i = 0; seat < 0 && i < MOST_COPIES; i++) {
		struct sockaddr_un address = make_address("gpubar-seat", i);

		seat = open_socket(&address, true);
	}
	return seat;
}

/* Detaches the copy. If it kept a pipe, the reader would never see the end. */
static void
leave_caller(int listener, int seat)
{
	int null = open("/dev/null", O_RDWR);
	DIR *folder = opendir("/proc/self/fd");

	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd > STDERR_FILENO && fd != listener && fd != seat &&
		    fd != dirfd(folder))
			close(fd);
	}
	if (folder)
		closedir(folder);
	/* The copy calls listen itself, so that SO_PEERCRED gives its pid. */
	if (null < 0 || setsid() < 0 || chdir("/") < 0 ||
	    listen(listener, SOMAXCONN) < 0)
		_exit(1);
}

/* Returns true in the copy. */
static bool
fork_copy(struct relay *relay, int listener)
{
	int seat = take_seat();

	if (seat < 0) {
		PRINT(relay->obstacle,
		      "you have %d already, as happens if the arguments change from call to call",
		      MOST_COPIES);
	} else if (fork() == 0) {
		leave_caller(relay->listener = listener, seat);
		relay->asked_ns = clock_ns(CLOCK_MONOTONIC);
		return true;
	} else {
		close(seat);
	}
	close(listener);
	return false;
}

bool
relay_start(struct relay *relay)
{
	for (int tries = 0, starts = 0;
	     !relay->obstacle[0] && tries < MOST_TRIES && starts < 3; tries++) {
		int listener = open_socket(&relay->address, true);

		starts += listener >= 0;
		if (listener >= 0 && fork_copy(relay, listener))
			return true;
		usleep(RETRY_US);
		ask(relay);
	}
	complain(
		"--poll cannot keep a copy in the background, so this is a single run: %s",
		relay->obstacle[0] ? relay->obstacle
				   : "the copy does not stay up");
	return false;
}

/* False if the copy can take no more calls. */
static bool
answer_call(struct relay *relay, struct answer answer)
{
	static const struct timeval patience = { .tv_usec = 200000 };
	int fd = accept4(relay->listener, NULL, NULL, SOCK_CLOEXEC);
	struct text reply = { 0 };

	if (fd < 0 && errno != EAGAIN && errno != ECONNABORTED) {
		answer = (struct answer){ "", "", strerror(errno),
			                  .status = GIVING_UP };
		/* Free a descriptor, to accept the call and say why. */
		close(STDIN_FILENO);
		fd = accept4(relay->listener, NULL, NULL, SOCK_CLOEXEC);
	}
	if (fd >= 0 && find_peer(fd) >= 0) {
		text_add(&reply, &(char){ (char)answer.status }, 1);
		text_put(&reply, answer.header);
		text_add(&reply, answer.line, strlen(answer.line) + 1);
		text_add(&reply, answer.note, strlen(answer.note) + 1);
		setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience,
		           sizeof(patience));
		send(fd, reply.data, reply.length, 0);
		free(reply.data);
		relay->asked_ns = clock_ns(CLOCK_MONOTONIC);
	}
	if (fd >= 0)
		close(fd);
	return answer.status != GIVING_UP;
}

/* Calls wait while the line is out of date, as after a stop or system sleep. */
bool
relay_serve(struct relay *relay, struct waiter *waiter)
{
	struct pollfd *wait = &waiter->waits[CALLER];
	struct answer answer;
	uint64_t unasked_ns;
	bool is_fresh;

	if (!relay->listener)
		return true;
	is_fresh =
		printer_answer(waiter->printer, &answer) &&
		fabs((double)clock_ns(CLOCK_REALTIME) - answer.time * SECOND) <
			1.5 * (double)relay->interval_ns + 2 * SECOND;
	if (is_fresh && wait->revents && !answer_call(relay, answer))
		return false;
	*wait = (struct pollfd){ is_fresh ? relay->listener : -1, POLLIN, 0 };
	unasked_ns = clock_ns(CLOCK_MONOTONIC) - relay->asked_ns;
	return unasked_ns <= UNASKED_NS || unasked_ns <= 3 * relay->interval_ns;
}

/*
 * Preloaded to make one thing fail, in any library: allocation number $FAIL_AT,
 * or with $FAIL_CALL, that use of the system call of that name. x86-64 only.
 */
#include <errno.h>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own allocator */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

/* As the sixth argument, which none of the calls has, it passes the filter. */
#define PASS 0x70617373

static bool is_spared;

/*
 * libdrm uses what this returns without checking it, and gpubar cannot guard
 * that: these allocations are the only ones that are not made to fail.
 */
int
__vasprintf_chk(char **text, int flag, const char *format, va_list arguments)
{
	int length;

	(void)flag;
	is_spared = true;
	length = vasprintf(text, format, arguments);
	is_spared = false;
	return length;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Leaves /tmp/injected behind, so that a test knows when it has tried all. */
static bool
fails(void)
{
	static long count;
	const char *at = getenv("FAIL_AT");

	if (!at || is_spared || ++count != strtol(at, NULL, 10))
		return false;
	mkdir("/tmp/injected", 0755);
	errno = ENOMEM;
	return true;
}

static bool
fails_to_allocate(void)
{
	return !getenv("FAIL_CALL") && fails();
}

static void
on_trap(int signal, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;
	int before = errno;
	long result = -EIO;

	(void)signal;
	if (!fails() &&
	    (result = syscall(info->si_syscall, regs[REG_RDI], regs[REG_RSI],
	                      regs[REG_RDX], regs[REG_R10], regs[REG_R8],
	                      PASS)) < 0)
		result = -errno;
	regs[REG_RAX] = result;
	errno = before;
}

/* A trap in the process itself is many times quicker than a tracer. */
__attribute__((constructor)) static void
trap_call(void)
{
	static const struct {
		const char *name;
		unsigned number;
	} calls[] = {
		{ "openat", SYS_openat },
		{ "read", SYS_read },
		{ "pread64", SYS_pread64 },
		{ "getdents64", SYS_getdents64 },
		{ "perf_event_open", SYS_perf_event_open },
		{ "inotify_init1", SYS_inotify_init1 },
		{ "timerfd_create", SYS_timerfd_create },
	};
	const char *name = getenv("FAIL_CALL");
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
		         offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ~0U, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
		         offsetof(struct seccomp_data, args[5])),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PASS, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(rules) / sizeof(*rules), rules };
	struct sigaction action = { .sa_sigaction = on_trap,
		                    .sa_flags = SA_SIGINFO };

	if (!name)
		return;
	for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++)
		if (!strcmp(name, calls[i].name))
			rules[1].k = calls[i].number;
	if (sigaction(SIGSYS, &action, NULL) < 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) < 0)
		abort();
}

void *
malloc(size_t size)
{
	return fails_to_allocate() ? NULL : __libc_malloc(size);
}

void *
calloc(size_t count, size_t size)
{
	return fails_to_allocate() ? NULL : __libc_calloc(count, size);
}

void *
realloc(void *old, size_t size)
{
	return fails_to_allocate() ? NULL : __libc_realloc(old, size);
}

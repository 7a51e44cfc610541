/*
 * An installation marks the file cap_perfmon=p cap_wake_alarm=i. Neither is
 * marked effective, since the kernel would then refuse to start gpubar in a
 * container that lacks the capability. So gpubar switches them on itself.
 *
 * The second mark grants nothing new. systemd gives some logins CAP_WAKE_ALARM,
 * and a program can inspect only processes whose capabilities it has too.
 * Without the mark, gpubar would lose that one, and with it the user's
 * processes.
 */
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fs.h"
#include "privilege.h"
#include "trace.h"

#define SETCAP "sudo setcap 'cap_perfmon=p cap_wake_alarm=i'"
#define PERFMON CAP_TO_MASK(38) /* older headers lack its name */

/* The kernel gives each set in two halves. */
struct sets {
	struct __user_cap_data_struct low, high;
};

static struct sets
call(long number, struct sets sets)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3,
		                                   0 };

	syscall(number, &header, &sets);
	return sets;
}

static bool
is_root(struct sets sets)
{
	return sets.low.effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

bool
privilege_set(enum privilege wanted)
{
	struct sets before = call(SYS_capget, (struct sets){ 0 }),
		    sets = before;
	struct __user_cap_data_struct *high = &sets.high;

	if (wanted == GIVEN_UP)
		high->permitted &= ~PERFMON;
	/* NVIDIA's library may run a helper, which must not inherit it. */
	high->inheritable &= ~PERFMON;
	high->effective &= ~PERFMON;
	high->effective |=
		high->permitted &
		(high->inheritable | (wanted == SWITCHED_ON ? PERFMON : 0));
	/* A sandbox may kill for capset, so no needless call is made. */
	if (!is_root(sets) && memcmp(&sets, &before, sizeof(sets)) != 0)
		call(SYS_capset, sets);
	return high->permitted & PERFMON || is_root(sets);
}

void
privilege_advise(struct verdict *verdict)
{
	char path[PATH_SIZE];

	if (privilege_set(SWITCHED_OFF))
		return;
	if (trace_is_on() || fs_link("/proc/self", "exe", path) < 0 ||
	    strlen(path) >= NOTE_SIZE || strchr(path, '\''))
		APPEND(verdict->fix, SETCAP " \"$(command -v gpubar)\"\n");
	else
		APPEND(verdict->fix, SETCAP " '%s'\n", path);
}

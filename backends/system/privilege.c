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
#define PERFMON (UINT64_C(1) << 38)
#define SYS_ADMIN (UINT64_C(1) << CAP_SYS_ADMIN)

struct sets {
	uint64_t effective, permitted, inheritable;
};

static struct sets
get_sets(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3,
		                                   0 };
	struct __user_cap_data_struct half[2] = { 0 };

	syscall(SYS_capget, &header, half);
	return (struct sets){
		(uint64_t)half[1].effective << 32 | half[0].effective,
		(uint64_t)half[1].permitted << 32 | half[0].permitted,
		(uint64_t)half[1].inheritable << 32 | half[0].inheritable,
	};
}

/* A sandbox may kill for capset, so it is called only to change something. */
static void
set_sets(struct sets sets)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3,
		                                   0 };
	struct __user_cap_data_struct half[2];
	struct sets before = get_sets();

	for (size_t i = 0; i < LENGTH(half); i++)
		half[i] = (struct __user_cap_data_struct){
			(uint32_t)(sets.effective >> 32 * i),
			(uint32_t)(sets.permitted >> 32 * i),
			(uint32_t)(sets.inheritable >> 32 * i),
		};
	if (!(before.effective & SYS_ADMIN) &&
	    memcmp(&sets, &before, sizeof(sets)) != 0)
		syscall(SYS_capset, &header, half);
}

bool
privilege_use(bool is_on)
{
	struct sets sets = get_sets();

	/* NVIDIA's library may run a helper, which must not inherit it. */
	sets.inheritable &= ~PERFMON;
	sets.effective &= ~PERFMON;
	sets.effective |=
		sets.permitted & (sets.inheritable | (is_on ? PERFMON : 0));
	set_sets(sets);
	return sets.permitted & PERFMON;
}

void
privilege_give_up(void)
{
	struct sets sets = get_sets();

	sets.permitted &= ~PERFMON;
	set_sets(sets);
}

bool
privilege_is_held(void)
{
	struct sets sets = get_sets();

	return sets.permitted & PERFMON || sets.effective & SYS_ADMIN;
}

void
privilege_advise(struct verdict *verdict)
{
	char path[PATH_SIZE];

	if (privilege_is_held())
		return;
	if (trace_is_on() || fs_link("/proc/self", "exe", path) < 0 ||
	    strlen(path) >= NOTE_SIZE || strchr(path, '\''))
		APPEND(verdict->fix, SETCAP " \"$(command -v gpubar)\"\n");
	else
		APPEND(verdict->fix, SETCAP " '%s'\n", path);
}

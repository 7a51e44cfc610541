/* Preloaded to make allocation number $FAIL_AT fail, in any library. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own allocator */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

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
	close(creat("/tmp/injected", 0644));
	errno = ENOMEM;
	return true;
}

void *
malloc(size_t size)
{
	return fails() ? NULL : __libc_malloc(size);
}

void *
calloc(size_t count, size_t size)
{
	return fails() ? NULL : __libc_calloc(count, size);
}

void *
realloc(void *old, size_t size)
{
	return fails() ? NULL : __libc_realloc(old, size);
}

/* Preloaded to make allocation number $FAIL_AT fail, in any library. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own allocator */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

/* Leaves /tmp/injected behind, so that a test knows when it has tried all. */
static bool
fails(void)
{
	static long count;
	const char *at = getenv("FAIL_AT");

	if (!at || ++count != strtol(at, NULL, 10))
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

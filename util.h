#ifndef UTIL_H
#define UTIL_H

#include <glob.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#define MS UINT64_C(1000000) /* in ns, like every time here */
#define SECOND (1000 * MS)
#define NEVER UINT64_MAX
#define UNKNOWN ((double)NAN)
#define PATH_SIZE 512

/* One line on stderr. die exits with 1, die_usage with 2. */
void complain(const char *format, ...) PRINTF(1);
_Noreturn void die(const char *format, ...) PRINTF(1);
_Noreturn void die_usage(const char *format, ...) PRINTF(1);

/* Returns what an allocator returned, or dies. */
void *must(void *allocated);
/* Returns the array with room for `count` items; *room is its capacity. */
void *reserve(void *array, size_t *room, size_t count, size_t item_size);

/* These fill or extend a char array, and cut what does not fit. */
#define COPY_STRING(array, from) copy_string(array, sizeof(array), from)
#define PRINT(array, ...) print_at(array, sizeof(array), 0, __VA_ARGS__)
#define APPEND(array, ...)                                                     \
	print_at(array, sizeof(array), strlen(array), __VA_ARGS__)
void copy_string(char *to, size_t size, const char *from);
void print_at(char *to, size_t size, size_t at, const char *format, ...)
	PRINTF(4);

/* Decimal digits at *text, which moves past them; false if none or too many. */
bool parse_u64(const char **text, uint64_t *number);

/*
 * Reads the small file dir/name as a string, less its last newline, and returns
 * its length or a negative errno. With `kept` the file stays open there for the
 * next call. No file of ours is fd 0, so 0 stands for a closed one.
 */
ssize_t read_text(int *kept, const char *dir, const char *name, char *text,
                  size_t size);
/* The same for a file that holds a number; UNKNOWN on failure. */
double read_number(int *kept, const char *dir, const char *name);
void close_kept(int *kept);
/* The paths that match, sorted; false if none. Either way, globfree them. */
bool find_paths(glob_t *found, const char *dir, const char *pattern);
/* The first path that `accept`, if given, takes among those matching. */
bool find_path(char path[PATH_SIZE], const char *dir, const char *pattern,
               bool (*accept)(const char *path));

uint64_t clock_ns(clockid_t clock);

/* The greater and the sum of two values, or the one that is known. */
static inline double
known_max(double a, double b)
{
	return isnan(a) || b > a ? b : a;
}

static inline double
known_sum(double a, double b)
{
	if (isnan(a))
		return b;
	return isnan(b) ? a : a + b;
}

static inline double
at_most(double limit, double value)
{
	return value > limit ? limit : value;
}

#endif

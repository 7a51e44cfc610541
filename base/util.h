/* Errors, memory, strings and time. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#define OPTIONAL __attribute__((weak)) /* NULL if it is not linked in */
#define MS UINT64_C(1000000)           /* in ns, like every time here */
#define SECOND (1000 * MS)
#define NEVER UINT64_MAX
#define UNKNOWN ((double)NAN)
#define PATH_SIZE 512

/* Prints one line on stderr. die does the same, and exits. */
void complain(const char *format, ...) PRINTF(1);
/* _Exit skips the libraries' clean-up, which might wait for a stalled call. */
#define die(...) (complain(__VA_ARGS__), _Exit(1))
#define EXIT_USAGE 2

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

/* The integer that starts the text, as C writes one; or UNKNOWN. */
double parse_integer(const char *text);

/* Cuts the blanks off both ends. */
char *trim(char *text);

/* What follows the last slash. */
const char *last_part(const char *path);

uint64_t clock_ns(clockid_t clock);

/* A back-off: each pause between tries is longer. Zeroed is due at once. */
struct retry {
	uint64_t due_ns, pause_ns;
};
bool retry_due(struct retry *retry, uint64_t now_ns, uint64_t longest_ns);

/*
 * If only one of two values is known, these give that one. The first two are
 * fmax and fmin, but loading libm would add a tenth to each call of --poll.
 */
static inline double
known_max(double a, double b)
{
	return isnan(a) || b > a ? b : a;
}

static inline double
known_min(double a, double b)
{
	return isnan(a) || b < a ? b : a;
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

static inline uint64_t
later(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline uint64_t
sooner(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

#include <fnmatch.h>

#include "backends/system/fs.h"
#include "backends/system/trace.h"
#include "name.h"

#define START_TIME_FIELD 22

/* clang-format off */
/* Patterns of programs that run another. */
static const char *const launchers[] = {
	"python", "python[0-9w]*", "pypy*", "node", "nodejs", "bun", "deno", "electron",
	"electron[0-9]*", "ruby", "ruby[0-9]*", "perl", "perl[0-9]*", "lua", "lua[0-9j]*",
	"php", "julia", "gjs", "gjs-console", "java", "mono", "mono-sgen", "dotnet",
	"sh", "bash", "dash", "zsh", "wine", "wine64", "wine*-preloader", "ld-linux*",
	"ld-musl*", "ld.so", "box86", "box64", "FEX", "FEXInterpreter", "FEXLoader",
	"qemu-*-static", NULL,
};
/* A launcher's options that take the next word, and those that take code. */
static const char *const options_with_value[] = {
	"-[WXrp]", "-cp", "-classpath", "--class-path", "--module-path", "--add-*s",
	"--require", "--import", "--library-path", "--preload", "--argv0", NULL,
};
static const char *const options_with_code[] = { "-", "-[ce]", "--eval", NULL };
static const char *const subcommands[] = { "run", "exec", NULL };

/* A file with such a generic name is named after its folder instead. */
static const char *const nameless[] = {
	"app.asar", "__main__.py", "resources", "app", "lib", NULL,
};
/* What a distribution adds when it puts a script in the program's place. */
static const char *const endings[] = {
	" (deleted)", "-wrapped", "-unwrapped", "-real", ".real", "-bin", ".bin", NULL,
};
/* Programs that open devices for others. */
static const char *const brokers[] = {
	"systemd", "systemd-logind", "elogind", "elogind-daemon", "seatd", NULL,
};
/* clang-format on */

static bool
is_among(const char *const *patterns, const char *word)
{
	while (*patterns && fnmatch(*patterns, word, 0) != 0)
		patterns++;
	return *patterns;
}

static void
unwrap(char *name)
{
	for (const char *const *ending = endings; *ending; ending++) {
		char *at = strstr(name, *ending),
		     *rest = at ? at + strlen(*ending) : NULL;

		/* Nix's second wrapper adds _, or -wrapped again. */
		if (at && at != name &&
		    (!rest[strspn(rest, "_")] || !strcmp(rest, *ending)))
			*at = '\0';
	}
	memmove(name, name + strspn(name, ".-"),
	        strlen(name + strspn(name, ".-")) + 1);
}

/* Gives the name in a path of Linux or of Windows. */
static void
name_file(char name[PROGRAM_SIZE], const char *path)
{
	const char *end = path + strlen(path), *start;

	do {
		while (end > path && strchr("/\\", end[-1]))
			end--;
		for (start = end; start > path && !strchr("/\\", start[-1]);)
			start--;
		print_at(name, PROGRAM_SIZE, 0, "%.*s", (int)(end - start),
		         start);
		end = start;
	} while (start > path + 1 && is_among(nameless, name));
	unwrap(name);
}

/* Just past the first `ending` that ends a word of the title; or NULL. */
static char *
find_ending(char *title, const char *ending)
{
	while ((title = strcasestr(title, ending)))
		if (strchr(" ", *(title += strlen(ending))))
			return title;
	return NULL;
}

/*
 * Splits a command line that a program has replaced with a title. A title has
 * spaces between its words, and may end with the program's state.
 */
static void
split_title(char *title, const char *file)
{
	char *space = strchr(title, ' '), *end, first[PROGRAM_SIZE];
	bool is_on_drive = title[0] && !strncmp(title + 1, ":\\", 2);

	if (!space)
		return;
	*space = '\0';
	name_file(first, title);
	if (!is_on_drive && is_among(launchers, first)) {
		while ((space = strchr(space + 1, ' ')))
			*space = '\0';
		return;
	}
	*space = ' ';
	/* Anything may stand in a path, so its end is looked for first. */
	if ((end = find_ending(title, ".exe")) ||
	    (strchr(file, '/') &&
	     (end = find_ending(title, strrchr(file, '/'))))) {
		*end = '\0';
		return;
	}
	if ((end = strstr(title, ": ")))
		*end = '\0';
	if ((end = strstr(title, " -")) && end[2] != ' ')
		*end = '\0';
}

/* What a launcher's arguments tell it to run; NULL if that has no name. */
static const char *
find_launched(const char *word, const char *end)
{
	while ((word += strlen(word) + 1) < end &&
	       !is_among(options_with_code, word)) {
		if (is_among(options_with_value, word) &&
		    word + strlen(word) + 1 < end)
			word += strlen(word) + 1;
		else if (*word && *word != '-' && !is_among(subcommands, word))
			return word;
	}
	return NULL;
}

void
program_name(char name[PROGRAM_SIZE], char *words, size_t length,
             const char *file)
{
	const char *word = words, *end = words + length;
	char launched[PROGRAM_SIZE];

	while (end > words && !end[-1])
		end--;
	if (words + strlen(words) >= end)
		split_title(words, file);
	name_file(name, words);
	/* Chromium starts its helpers as /proc/self/exe. */
	if (!name[0] || !strncmp(words, "/proc/", strlen("/proc/")) ||
	    !strcmp(name, "AppRun"))
		name_file(name, file);
	while (is_among(launchers, name) && (word = find_launched(word, end))) {
		name_file(launched, word);
		if (launched[0])
			copy_string(name, PROGRAM_SIZE, launched);
	}
}

struct process_facts
process_describe(const struct request *request, pid_t pid)
{
	struct process_facts facts = { .pid = pid };
	char dir[PATH_SIZE], text[512];
	const char *field;

	PRINT(dir, "%s/%d", request->proc, pid);
	fs_read(dir, "comm", facts.comm, sizeof(facts.comm));
	facts.is_broker = pid == 1 || is_among(brokers, facts.comm);
	facts.is_gpubar = !strcmp(facts.comm, "gpubar");
	facts.is_kthreadd = !strcmp(facts.comm, "kthreadd");
	if (!facts.comm[0] || trace_is_on())
		PRINT(facts.comm, "%d", pid);

	/* The second field is the name, in which anything may stand. */
	fs_read(dir, "stat", text, sizeof(text));
	field = strrchr(text, ')');
	facts.is_zombie = field && !strncmp(field, ") Z", 3);
	for (int i = 2; field && i < START_TIME_FIELD; i++)
		if ((field = strchr(field, ' ')))
			field++;
	if (field)
		parse_u64(&field, &facts.started);
	return facts;
}

void
process_name(char name[PROGRAM_SIZE], const struct request *request, pid_t pid)
{
	char dir[PATH_SIZE], words[16384], file[PATH_SIZE];
	ssize_t length;

	name[0] = '\0';
	if (!trace_is_on()) {
		PRINT(dir, "%s/%d", request->proc, pid);
		fs_link(dir, "exe", file);
		length = fs_read(dir, "cmdline", words, sizeof(words));
		program_name(name, words, length > 0 ? (size_t)length : 0,
		             file);
	}
	if (!name[0])
		copy_string(name, PROGRAM_SIZE,
		            process_describe(request, pid).comm);
}

/* The names of programs, from their command lines. */
#include "backends/proc/name.h"
#include "check.h"

static void
a_program_goes_by_the_name_that_people_know(void)
{
	/* The command line, with | for each NUL; the file; the name. */
	static const char *const cases[][3] = {
		{ "Z:\\games\\Cyberpunk 2077\\Cyberpunk2077.exe|-skip|", "",
		  "Cyberpunk2077.exe" },
		{ "/usr/bin/wine64-preloader|/usr/bin/wine64|C:\\a.exe|", "",
		  "a.exe" },
		{ "Z:\\games\\Saga -HD Edition-\\Saga Final.exe|", "",
		  "Saga Final.exe" },
		{ "Z:\\node runner\\Act: One\\A -B.EXE -dx11 c.exe|", "",
		  "A -B.EXE" },
		{ "/games/Life: Two -HD-/run|", "/games/Life: Two -HD-/run",
		  "run" },
		{ "./cs2|-vulkan|", "", "cs2" },
		{ "/usr/bin/python3.12|-W|ignore|-u|train.py|x|", "",
		  "train.py" },
		{ "python3|-m|vllm.entrypoints|--port|1|", "",
		  "vllm.entrypoints" },
		{ "python3|-c|import torch|", "", "python3" },
		{ "python3|", "", "python3" },
		{ "python3 /opt/comfy/main.py --listen", "", "main.py" },
		{ "python|/opt/tool/__main__.py|", "", "tool" },
		{ "java|-Xmx4G|-cp|a.jar:b.jar|-jar|/x/server.jar|", "",
		  "server.jar" },
		{ "bun|run|app.ts|", "", "app.ts" },
		{ "/usr/lib/electron32/electron|/opt/notes/resources/app.asar|",
		  "", "notes" },
		{ "/lib64/ld-linux-x86-64.so.2|--library-path|/l|/app/gimp|",
		  "", "gimp" },
		{ "box64|wine|game.exe|", "", "game.exe" },
		{ "/nix/store/x/bin/.Hyprland-wrapped|", "", "Hyprland" },
		{ "/nix/store/x/bin/.obs-wrapped_|", "", "obs" },
		{ "/gnu/store/x/bin/.mpv-real|", "", "mpv" },
		{ "/usr/lib/firefox/firefox-bin|-contentproc|", "", "firefox" },
		{ "soffice.bin|", "", "soffice" },
		{ "my-binary|", "", "my-binary" },
		{ "/opt/google/chrome/chrome --type=gpu-process --dir=/tmp/x|||",
		  "", "chrome" },
		{ "/proc/self/exe|--type=gpu-process|",
		  "/opt/code/code (deleted)", "code" },
		{ "/tmp/.mount_x/AppRun|", "/tmp/.mount_x/usr/bin/krita",
		  "krita" },
		{ "postgres: main/db idle|", "", "postgres" },
		{ "VLLM::EngineCore|||", "", "VLLM::EngineCore" },
		{ "/games/Half - Life/hl2 linux|", "", "hl2 linux" },
		{ "", "/games/cs2", "cs2" },
		{ "", "", "" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		char words[256], name[PROGRAM_SIZE];

		COPY_STRING(words, cases[i][0]);
		for (char *at = words; (at = strchr(at, '|'));)
			*at++ = '\0';
		program_name(name, words, strlen(cases[i][0]), cases[i][1]);
		CHECK_TEXT(name, cases[i][2]);
	}
}

int
main(void)
{
	RUN(a_program_goes_by_the_name_that_people_know);
	return 0;
}

/* libFuzzer targets; -DTARGET= names the one to build. */
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "backends/proc/fdinfo.h"
#include "backends/proc/name.h"
#include "backends/sensors/parsers.h"
#include "cli/arguments.h"

#include "outputs/bars/block.h"
#include "outputs/bars/upstream.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void
require_utf8(const char *string)
{
	uint32_t code;

	for (size_t length; *string; string += length)
		REQUIRE((length = utf8_decode(string, &code)));
}

__attribute__((unused)) static void
fuzz_fdinfo(const char *text, size_t size)
{
	struct counter last = { 0 }, now;
	struct fdinfo info;

	fdinfo_parse(&info, text);
	for (size_t i = 0; i < info.engine_count; i++) {
		const struct fdinfo_entry *engine = &info.engines[i];

		REQUIRE(engine->name.length && engine->name.length < NAME_SIZE);
		REQUIRE(engine->name.start + engine->name.length <=
		        text + size);
		REQUIRE(fdinfo_capacity(engine) >= 1);
		if ((now = fdinfo_counter(engine, i + 1)).is_set)
			REQUIRE(!(counter_advance(&last, now) < 0));
	}
	for (size_t i = 0; i < info.region_count; i++)
		REQUIRE(!(fdinfo_memory(&info.regions[i], MEMORY_RESIDENT) <
		          0));
}

__attribute__((unused)) static void
fuzz_metrics(const char *bytes, size_t size)
{
	struct throttle_times times = { 0 };
	struct contents file = { bytes, (ssize_t)size, "0", 100, &times };

	for (int i = 0; i < 2; i++)
		REQUIRE(!(metrics_throttle(&file) >= 2 * THROTTLE_OTHER));
	REQUIRE(!(metrics_gpu_power(&file) >= UINT32_MAX));
	REQUIRE(!(dmem_vram(&file) < 0));
	REQUIRE(!(metrics_npu_load(&file) > 100));
	REQUIRE(!(levels_current(&file) > levels_highest(&file)));
}

__attribute__((unused)) static void
fuzz_program(char *words, size_t size)
{
	char name[PROGRAM_SIZE], file[32];

	COPY_STRING(file, words + size / 2);
	program_name(name, words, size, file);
	REQUIRE(strlen(name) < PROGRAM_SIZE);
}

/* The input is the format, and its end is also a process's name. */
__attribute__((unused)) static void
fuzz_format(const char *text, size_t size)
{
	static struct text line;
	static struct process process = { .busy = 1 };
	static struct gpu gpu = {
		.is = { .serial = 1, .may_lead = true },
		.value = { 99.5,
		           UNKNOWN, [VALUE_MEM] = 1e18, [VALUE_TEMP] = -4 },
		.processes = { 1, 1, &process }
	};
	static const struct style style = { .colors[LEVEL_CRITICAL] =
		                                    "#ff000080" };
	static const struct snapshot snapshot = { .count = 1,
		                                  .gpus = { &gpu } };
	static struct view view = { .style = &style };
	struct format format;

	COPY_STRING(process.name, text + (size > 15 ? size - 15 : 0));
	if (format_parse(&format, text,
	                 (struct dialect){ .markup = size % MARKUP_COUNT })) {
		view_update(&view, &snapshot, 0);
		text_cut(&line, 0);
		format_render(&line, &format, view.lead);
		require_utf8(text_string(&line));
		REQUIRE(!strchr(text_string(&line), '\n'));
	}
	format_finish(&format);
}

__attribute__((unused)) static void
fuzz_arguments(char *text, size_t size)
{
	struct style style = { 0 };
	uint64_t interval_ns;

	if (parse_interval(text, &interval_ns))
		REQUIRE(interval_ns >= 50 * MS && interval_ns <= 3600 * SECOND);
	if (size % 3 == 0 && parse_limits(&style, text, false))
		REQUIRE(style.limits[VALUE_BUSY].warning <= 100);
	if (size % 3 == 1 && parse_percentage(&style, text))
		REQUIRE(values[style.percentage].type < STRING);
	if (size % 3 == 2 && parse_colors(&style, text))
		for (size_t i = 0; i < LEVEL_COUNT; i++)
			REQUIRE(!style.colors[i][strspn(style.colors[i],
			                                "#0123456789abcdef")]);
}

/* Whatever is passed on must be strict JSON, and an array of objects. */
__attribute__((unused)) static void
fuzz_i3bar(const char *text, size_t size)
{
	static const char header[] = "{\"version\":1}\n[\n";
	static struct block block;
	struct upstream up = { 0 };
	struct json_tokener *strict = json_tokener_new();
	struct json_object *again;
	struct text passed_on = { 0 };

	block_feed(&block, text, size);
	block_feed(&block, "\n", 1);
	if (size % 2)
		upstream_feed(&up, header, strlen(header));
	upstream_feed(&up, text, size);
	upstream_feed(&up, "", 0);
	if (up.blocks) {
		text_put_mended(&passed_on,
		                json_object_to_json_string(up.blocks));
		require_utf8(passed_on.data);
		json_tokener_set_flags(strict, JSON_TOKENER_STRICT);
		again = json_tokener_parse_ex(strict, passed_on.data, -1);
		REQUIRE(json_object_is_type(again, json_type_array));
		for (size_t i = 0; i < json_object_array_length(again); i++)
			REQUIRE(json_object_is_type(
				json_object_array_get_idx(again, i),
				json_type_object));
		json_object_put(again);
	}
	json_tokener_free(strict);
	json_object_put(up.header);
	json_object_put(up.blocks);
	free(up.pending.data);
	free(passed_on.data);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = must(calloc(1, size + 1));

	memcpy(text, data, size);
	TARGET(text, size);
	free(text);
	return 0;
}

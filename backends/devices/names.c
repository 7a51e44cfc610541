#include "names.h"

/* clang-format off */
/* The engines of each class, less instance numbers. No two drivers disagree. */
static const char *const class_names[] = {
	[VALUE_RENDER]  = " render rcs gfx gpu fragment vertex-tiler panthor bin ",
	[VALUE_COMPUTE] = " compute ccs csd ",
	[VALUE_VIDEO]   = " video video-enhance vcs vecs dec enc jpeg vpe ",
	[VALUE_COPY]    = " copy bcs dma tfu ",
	[VALUE_ENCODE]  = " enc ",
	[VALUE_DECODE]  = " dec ",
};
/* clang-format on */

static const char not_gpu_work[] = " cpu cache_clean ";
static const char not_gpu_memory[] = " cpu gds gws oa doorbell mmioremap ";
static const char video_memory[] = " vram local memory ";

static bool
is_among(const char *words, const char *name, size_t length)
{
	char word[NAME_SIZE + 2] = " ";

	while (length && strchr("0123456789_", name[length - 1]))
		length--;
	memcpy(word + 1, name, length);
	word[length + 1] = ' ';
	return strstr(words, word);
}

bool
engine_init(struct engine *engine, const char *name, size_t length,
            enum kind kind)
{
	if (length >= NAME_SIZE || is_among(not_gpu_work, name, length))
		return false;
	*engine = (struct engine){ .busy = UNKNOWN, .class = VALUE_BUSY };
	memcpy(engine->name, name, length);
	for (enum value each = VALUE_RENDER; each <= VALUE_DECODE; each++)
		if (is_among(class_names[each], name, length))
			*(each <= VALUE_COPY ? &engine->class
			                     : &engine->direction) = each;
	if (kind == KIND_NPU)
		engine->class = VALUE_COMPUTE;
	return true;
}

bool
region_counts(const char *name, size_t length, enum kind kind)
{
	return kind == KIND_DGPU ? is_among(video_memory, name, length)
	                         : !is_among(not_gpu_memory, name, length);
}

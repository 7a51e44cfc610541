#include <strings.h>

#include "table.h"

/* What config.mk leaves out of the build is NULL here. */
extern const struct output OPTIONAL plain_output, OPTIONAL waybar_output,
	OPTIONAL i3bar_output, OPTIONAL i3blocks_output,
	OPTIONAL i3status_rs_output, OPTIONAL polybar_output,
	OPTIONAL lemonbar_output, OPTIONAL tmux_output, OPTIONAL xmobar_output,
	OPTIONAL yambar_output, OPTIONAL json_output, OPTIONAL merge_output,
	OPTIONAL list_output, OPTIONAL report_output;

static const struct output *const rows[] = {
	&plain_output,    &waybar_output,      &i3bar_output,
	&i3blocks_output, &i3status_rs_output, &polybar_output,
	&lemonbar_output, &tmux_output,        &xmobar_output,
	&yambar_output,   &json_output,        &merge_output,
	&list_output,     &report_output,
};

const struct output *
outputs_find(const char *name)
{
	for (size_t i = 0; i < LENGTH(rows); i++)
		if (rows[i] &&
		    (!strcasecmp(name, rows[i]->name) ||
		     (rows[i]->alias && !strcasecmp(name, rows[i]->alias))))
			return rows[i];
	return NULL;
}

size_t
outputs_names(const char **names, size_t most)
{
	size_t count = 0;

	for (size_t i = 0; i < LENGTH(rows) && count < most; i++)
		if (rows[i] && rows[i]->name[0] != '-')
			names[count++] = rows[i]->name;
	return count;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file that trrecord writes. An earlier one of the same name lasts until the new one is named. */
#ifndef TR_RECORD_OUTPUT_H
#define TR_RECORD_OUTPUT_H

#include <stdbool.h>

struct tr_output {
    const char *name;   /* as the user gave it */
    char *path;         /* absolute, with links followed */
    char *partial_path; /* until it is named; NULL for a device or a pipe */
    int fd;
};

/* These say why they fail. `spared` is the program or bundle to run, which is never replaced. */
bool tr_output_open(struct tr_output *output, const char *name, const char *spared);
bool tr_output_name(struct tr_output *output);
bool tr_output_keep(struct tr_output *output);
/* Only learns the path, and opens nothing. */
void tr_output_skip(struct tr_output *output, const char *name);
/* False, after saying so, when `name` is no earlier trace but one of the program's arguments. */
bool tr_output_spares_arguments(const char *name, char *const *arguments);
/* Follows every tr_output_open() or tr_output_skip(). Removes what was not named. */
void tr_output_clear(struct tr_output *output);
/* For a sudden exit. It allocates nothing. */
void tr_output_remove_unnamed(void);

#endif

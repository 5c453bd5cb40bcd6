/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The trace's file. An earlier trace of the same name lasts until a new one is whole. */
#ifndef TR_RECORD_OUTPUT_H
#define TR_RECORD_OUTPUT_H

#include <stdbool.h>

struct tr_output {
    const char *name;   /* as the user gave it */
    char *path;         /* absolute, with links followed */
    char *partial_path; /* what is being written; NULL for a device or a pipe */
    int fd;
};

/* These say why they fail. */
bool tr_output_open(struct tr_output *output, const char *name, const char *program_path);
bool tr_output_keep(struct tr_output *output);
/* Follows every tr_output_open(). Removes what was not kept. */
void tr_output_clear(struct tr_output *output);

#endif

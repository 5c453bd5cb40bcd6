/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file that trrecord writes. An earlier one of the same name lasts until the new one is named. */
#ifndef TRRECORD_HOST_OUTPUT_H
#define TRRECORD_HOST_OUTPUT_H

#include "common/draft.h"

struct rec_output {
    const char *name; /* as the user gave it */
    struct tr_draft draft;
    int fd;
};

/* These say why they fail. `spared` is the program or bundle to run, which is never replaced. */
bool rec_output_open(struct rec_output *output, const char *name, const char *spared);
bool rec_output_name(struct rec_output *output);
bool rec_output_keep(struct rec_output *output);
/* Only learns the path, and opens nothing. */
void rec_output_skip(struct rec_output *output, const char *name);
/* False, after saying so, when `name` is no earlier trace but one of the program's arguments. */
bool rec_output_spares_arguments(const char *name, char *const *arguments);
/* Follows every rec_output_open() or rec_output_skip(). Removes what was not named. */
void rec_output_clear(struct rec_output *output);

#endif

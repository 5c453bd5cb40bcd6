/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A name for a command that is the same in another build or checkout: docs/harnesses.md. */
#ifndef TRRECORD_RUN_TRACE_NAME_H
#define TRRECORD_RUN_TRACE_NAME_H

/* For the caller to free. It can be a file's, with room for a suffix, and needs no quotes. */
char *rec_trace_name(char *const *command, const char *working_dir);

#endif

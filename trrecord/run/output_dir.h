/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --output-dir: a file that is this run's alone, whatever others run at the same time. */
#ifndef TRRECORD_RUN_OUTPUT_DIR_H
#define TRRECORD_RUN_OUTPUT_DIR_H

/* Makes the folder, and an empty file for the trace to replace. Says why it returns NULL. */
char *rec_output_dir_claim(const char *dir, char *const *command, const char *working_dir);
/* Frees the path, which may be NULL, and removes the file if no trace took its place. */
void rec_output_dir_release(char *path);

#endif
